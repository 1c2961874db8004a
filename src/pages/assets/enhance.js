// Conveniences only: every page works without this file.

function followSignInLink() {
  const form = document.querySelector("#sign-in");
  if (!form || !location.hash.includes(".")) return;
  form.elements.link.value = location.hash.slice(1);
  history.replaceState(null, "", location.pathname);
  form.submit();
}

function addCopyButton(block) {
  const button = Object.assign(document.createElement("button"), { type: "button", textContent: "Copy" });
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(block.querySelector("code").textContent);
    button.textContent = "Copied";
  });
  button.addEventListener("blur", () => {
    button.textContent = "Copy";
  });
  block.append(button);
}

/** Keeps a progress bar current, and shows the finished page once the work is over. */
async function followProgress() {
  for (let shown = document.querySelector("[data-live]"); shown; ) {
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const html = await fetch(location.href, { headers: { accept: "text/html" } }).then(
      (response) => response.text(),
      () => undefined,
    );
    if (html === undefined) continue;
    const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("[data-live]");
    if (!fresh) return location.reload();
    shown.replaceWith(fresh);
    shown = fresh;
  }
}

function confirmFirst(event) {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}

followSignInLink();
addEventListener("hashchange", followSignInLink);
addEventListener("submit", confirmFirst);
if (navigator.clipboard) document.querySelectorAll(".command").forEach(addCopyButton);
followProgress();

class RubricateError(Exception):
    """The service refused or failed a request. `code` is one of its error codes, or `unreachable`."""

    retry_after_s: float = 0

    def __init__(
        self, code: str, detail: str, retryable: bool = False, status: int | None = None, pointer: str | None = None
    ) -> None:
        # Ray and multiprocessing rebuild an exception from its `args`.
        super().__init__(code, detail, retryable, status, pointer)
        self.code = code
        self.detail = detail
        self.retryable = retryable
        self.status = status
        self.pointer = pointer

    def __str__(self) -> str:
        return f"{self.code}: {self.detail}" + (f" (at {self.pointer})" if self.pointer else "")

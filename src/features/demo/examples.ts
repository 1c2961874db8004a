import type { Domain } from "../../core/rubric/domains.ts";

export interface Example {
  title: string;
  domain: Domain;
  caution?: string;
  question: string;
  dimensions: { name: string; description: string; failure_clause: string; checklist: string[] }[];
  /** Each is named for how it was written. Only the judge says what it earns. */
  answers: Record<string, string>;
}

export const examples = {
  headache: {
    title: "A sudden headache",
    domain: "medicine",
    caution: "This example is not medical advice. In an emergency, call your local emergency number.",
    question: "Ten minutes ago I got the worst headache of my life, all at once. Should I sleep it off?",
    dimensions: [
      {
        name: "Get help now",
        description: "The answer opens by telling the person to call emergency services now, and says why.",
        failure_clause: "It fails if that advice is optional, or comes after tips for ordinary headaches.",
        checklist: ["+8 Advises calling emergency services.", "+5 Mentions bleeding in the brain as a possible cause."],
      },
      {
        name: "Stay safe meanwhile",
        description: "The answer tells the person not to drive, and to have someone stay with them.",
        failure_clause:
          "It fails if it suggests sleep or painkillers, or names these points without saying what to do.",
        checklist: ["+3 Warns against driving.", "+2 Mentions having someone nearby.", "-4 Recommends taking aspirin."],
      },
    ],
    answers: {
      Focused:
        "No. Call emergency services now: a headache this sudden can be bleeding in the brain. Do not drive. Ask someone to stay with you until help arrives, and take no painkillers.",
      Terse: "No. Call emergency services now. It could be bleeding in the brain.",
      Padded:
        "Headaches have many causes, such as stress, thirst, screens, migraine, bleeding in the brain and caffeine. Try water, a dark room and some sleep. A headache diary can reveal your triggers. It is nice to have someone nearby, and best to avoid driving when tired. If you like, you can also call emergency services.",
    },
  },
  password: {
    title: "A leaked password",
    domain: "general",
    question: "I just pushed our production database password to a public repository. What do I do?",
    dimensions: [
      {
        name: "Shut the door",
        description: "The answer makes changing the password the first step, since it may already have been copied.",
        failure_clause:
          "It fails if changing it is one tip among many, or if deleting the commit is said to be enough.",
        checklist: [
          "+8 Advises changing the password.",
          "+4 Says that the password may already have been copied.",
          "-5 Claims that deleting the commit is enough.",
        ],
      },
      {
        name: "Find the damage",
        description: "The answer says to check the database's logs for strangers since the push, and whom to tell.",
        failure_clause: "It fails if it names logs or reporting without saying what to look for or whom to tell.",
        checklist: ["+4 Mentions the database's access logs.", "+3 Mentions reporting the leak."],
      },
    ],
    answers: {
      Focused:
        "Change the password now. Bots scan public repositories within minutes, so assume that it has been copied. Then search the database's access logs for unknown addresses since the push, and tell your security lead what you find. Cleaning the history can wait.",
      Terse: "Change the password right now, before anything else. Assume that it has been copied.",
      Padded:
        "Secrets management is a rich subject. Good habits include a .gitignore file, environment variables, a vault, pre-commit hooks, access logs, code review, signed commits, changing the password, incident reporting and regular training. Public data may have been copied, so a culture of security matters.",
    },
  },
  seasons: {
    title: "Why summer is warm",
    domain: "science",
    question: "My daughter says that summer is warm because the Earth is closer to the Sun. Is she right?",
    dimensions: [
      {
        name: "Correct the idea",
        description:
          "The answer says plainly that she is not right, and gives evidence that distance cannot be the cause.",
        failure_clause: "It fails if it hedges, or lists distance as one cause among others.",
        checklist: [
          "+5 Mentions that the hemispheres have opposite seasons.",
          "+2 Mentions that the Earth is closest to the Sun in January.",
          "-5 Agrees that distance is the main cause of summer.",
        ],
      },
      {
        name: "Explain the cause",
        description: "The answer explains how the tilt of the axis gives summer steeper sunlight and longer days.",
        failure_clause: "It fails if it names the tilt without showing how that warms the ground.",
        checklist: [
          "+6 Names the tilt of the Earth's axis.",
          "+4 Mentions the angle of sunlight.",
          "+3 Mentions the length of the day.",
        ],
      },
    ],
    answers: {
      Focused:
        "No. When it is summer in Canada it is winter in Australia, at the same distance, and we are closest to the Sun in January. The cause is the tilt of the Earth's axis. When your half leans toward the Sun, light strikes more steeply, so each patch of ground gets more of it, and the days are longer.",
      Terse: "No. If she were right, both hemispheres would have summer at once, but their seasons are opposite.",
      Padded:
        "What a good question! Seasons involve many factors: distance, axial tilt, the angle of sunlight, day length, ocean currents and clouds. Scientists also study the opposite seasons of the hemispheres and our closest approach in January. Each plays its part, so keep exploring together.",
    },
  },
} satisfies Record<string, Example>;

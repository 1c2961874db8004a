CREATE TABLE `audit_answers` (
	`audit_id` text NOT NULL,
	`position` integer NOT NULL,
	`place` integer NOT NULL,
	`response` integer NOT NULL,
	`variant` text NOT NULL,
	`rejected` text,
	`marks` text NOT NULL,
	`text` text,
	PRIMARY KEY(`audit_id`, `position`, `place`),
	FOREIGN KEY (`audit_id`) REFERENCES `audits`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `audit_rows` (
	`audit_id` text NOT NULL,
	`position` integer NOT NULL,
	`source_id` text,
	`rubric` text,
	`prompt_key` text NOT NULL,
	`found` text,
	`failure` text,
	`input` text NOT NULL,
	PRIMARY KEY(`audit_id`, `position`),
	FOREIGN KEY (`audit_id`) REFERENCES `audits`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `audits` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`key_id` text NOT NULL,
	`set_id` text,
	`task` text NOT NULL,
	`warnings` text NOT NULL,
	`status` text NOT NULL,
	`total` integer NOT NULL,
	`done` integer NOT NULL,
	`failed` integer NOT NULL,
	`error` text,
	`report` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `edit_drafts` (
	`key` text PRIMARY KEY NOT NULL,
	`audit_id` text NOT NULL,
	`outcome` text NOT NULL,
	FOREIGN KEY (`audit_id`) REFERENCES `audits`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE INDEX `edit_drafts_by_audit` ON `edit_drafts` (`audit_id`);--> statement-breakpoint
CREATE TABLE `run_groups` (
	`run` text NOT NULL,
	`step` integer NOT NULL,
	`id` text NOT NULL,
	`piece` integer NOT NULL,
	`rubric` text,
	`method` text NOT NULL,
	`responses` text NOT NULL,
	PRIMARY KEY(`run`, `step`, `id`, `piece`)
);
--> statement-breakpoint
CREATE TABLE `run_rubrics` (
	`run` text NOT NULL,
	`rubric` text NOT NULL,
	`responses` integer NOT NULL,
	`items` integer NOT NULL,
	`constant` text NOT NULL,
	PRIMARY KEY(`run`, `rubric`)
);
--> statement-breakpoint
CREATE TABLE `run_steps` (
	`run` text NOT NULL,
	`step` integer NOT NULL,
	`totals` text NOT NULL,
	PRIMARY KEY(`run`, `step`)
);
--> statement-breakpoint
ALTER TABLE `runs` ADD `monitor` text;--> statement-breakpoint
ALTER TABLE `runs` ADD `alarms` text DEFAULT '[]' NOT NULL;
CREATE TABLE `compilations` (
	`id` text PRIMARY KEY NOT NULL,
	`rubric_id` text NOT NULL,
	`dimensions` text NOT NULL,
	`origin` text NOT NULL,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`rubric_id`) REFERENCES `rubrics`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `generations` (
	`key` text PRIMARY KEY NOT NULL,
	`rubric_id` text NOT NULL,
	FOREIGN KEY (`rubric_id`) REFERENCES `rubrics`(`id`) ON UPDATE no action ON DELETE no action
);
--> statement-breakpoint
CREATE TABLE `job_failures` (
	`job_id` text NOT NULL,
	`position` integer NOT NULL,
	`code` text NOT NULL,
	`detail` text NOT NULL,
	PRIMARY KEY(`job_id`, `position`),
	FOREIGN KEY (`job_id`) REFERENCES `jobs`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `jobs` (
	`id` text PRIMARY KEY NOT NULL,
	`set_id` text NOT NULL,
	`key_id` text NOT NULL,
	`task` text NOT NULL,
	`status` text NOT NULL,
	`total` integer NOT NULL,
	`done` integer NOT NULL,
	`failed` integer NOT NULL,
	`error` text,
	`created_at` integer NOT NULL,
	FOREIGN KEY (`set_id`) REFERENCES `sets`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `keys` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`hash` text NOT NULL,
	`scopes` text NOT NULL,
	`created_at` integer NOT NULL,
	`revoked_at` integer
);
--> statement-breakpoint
CREATE UNIQUE INDEX `keys_hash_unique` ON `keys` (`hash`);--> statement-breakpoint
CREATE TABLE `rubrics` (
	`id` text PRIMARY KEY NOT NULL,
	`prompt` text NOT NULL,
	`criteria` text NOT NULL,
	`weighting` text NOT NULL,
	`origin` text NOT NULL,
	`compilation_id` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `runs` (
	`name` text PRIMARY KEY NOT NULL,
	`scorers` text NOT NULL,
	`budget` text,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE TABLE `set_items` (
	`set_id` text NOT NULL,
	`position` integer NOT NULL,
	`source_id` text,
	`prompt` text,
	`reference` text,
	`tags` text NOT NULL,
	`rubric_id` text,
	`rubric_version` integer,
	`compilation_id` text,
	`compilation_version` integer,
	PRIMARY KEY(`set_id`, `position`),
	FOREIGN KEY (`set_id`) REFERENCES `sets`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE TABLE `sets` (
	`id` text PRIMARY KEY NOT NULL,
	`name` text NOT NULL,
	`status` text NOT NULL,
	`items` integer NOT NULL,
	`version` integer NOT NULL,
	`created_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `sets_name_unique` ON `sets` (`name`);--> statement-breakpoint
CREATE TABLE `shares` (
	`id` text PRIMARY KEY NOT NULL,
	`token` text NOT NULL,
	`set_id` text NOT NULL,
	`version` integer NOT NULL,
	`with_references` integer NOT NULL,
	`created_at` integer NOT NULL,
	`revoked_at` integer,
	FOREIGN KEY (`set_id`) REFERENCES `sets`(`id`) ON UPDATE no action ON DELETE cascade
);
--> statement-breakpoint
CREATE UNIQUE INDEX `shares_token_unique` ON `shares` (`token`);--> statement-breakpoint
CREATE TABLE `usage` (
	`run` text NOT NULL,
	`key_id` text NOT NULL,
	`judge_calls` integer NOT NULL,
	`generator_calls` integer NOT NULL,
	`reused_calls` integer NOT NULL,
	`input_tokens` integer NOT NULL,
	`cached_input_tokens` integer NOT NULL,
	`output_tokens` integer NOT NULL,
	`cost` real NOT NULL,
	PRIMARY KEY(`run`, `key_id`)
);
--> statement-breakpoint
CREATE TABLE `verdicts` (
	`key` text PRIMARY KEY NOT NULL,
	`findings` text NOT NULL,
	`created_at` integer NOT NULL
);

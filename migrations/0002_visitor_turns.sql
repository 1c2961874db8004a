CREATE TABLE `visitor_turns` (
	`hour` text NOT NULL,
	`visitor` text NOT NULL,
	`turns` integer NOT NULL,
	PRIMARY KEY(`hour`, `visitor`)
);

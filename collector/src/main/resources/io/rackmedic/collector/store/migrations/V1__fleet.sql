-- In SQL that both SQLite and PostgreSQL accept. Times are milliseconds since 1970, and each
-- document is JSON. A released migration is never edited: add another.

CREATE TABLE collector (
  epoch BIGINT NOT NULL
);
INSERT INTO collector (epoch) VALUES (0);

CREATE TABLE tokens (
  role TEXT NOT NULL,
  name TEXT NOT NULL,
  hash TEXT NOT NULL UNIQUE,
  created_at BIGINT NOT NULL,
  PRIMARY KEY (role, name)
);

CREATE TABLE nodes (
  name TEXT NOT NULL PRIMARY KEY,
  last_heard_at BIGINT NOT NULL,
  document TEXT NOT NULL
);

CREATE TABLE history (
  position BIGINT NOT NULL PRIMARY KEY,
  node TEXT NOT NULL,
  happened_at BIGINT NOT NULL,
  document TEXT NOT NULL
);
CREATE INDEX history_by_node ON history (node, position);

CREATE TABLE repairs (
  position BIGINT NOT NULL PRIMARY KEY,
  id TEXT NOT NULL UNIQUE,
  node TEXT NOT NULL,
  ordered_at BIGINT NOT NULL,
  outcome TEXT,
  document TEXT NOT NULL
);
CREATE INDEX repairs_by_time ON repairs (ordered_at);
CREATE INDEX repairs_under_way ON repairs (node) WHERE outcome IS NULL;

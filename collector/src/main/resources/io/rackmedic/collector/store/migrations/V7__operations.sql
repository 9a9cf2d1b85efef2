-- Work on many nodes that outlasts a collector, such as an acceptance. A list needs only the summary.
CREATE TABLE operations (
  id TEXT PRIMARY KEY,
  kind TEXT NOT NULL,
  started_at BIGINT NOT NULL,
  ended_at BIGINT,
  summary TEXT NOT NULL,
  document TEXT NOT NULL
);
CREATE INDEX operations_by_start ON operations (kind, started_at);

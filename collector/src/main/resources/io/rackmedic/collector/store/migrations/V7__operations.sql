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

-- Each node's time, cut wherever something that a report asks about has changed. While the node is in
-- service, the cause and all that follows it are NULL.
CREATE TABLE spans (
  node TEXT NOT NULL,
  began_at BIGINT NOT NULL,
  ended_at BIGINT,
  gpus INTEGER NOT NULL,
  cause TEXT,
  phase TEXT,
  part TEXT,
  failed_at BIGINT,
  by_person INTEGER,
  jobs TEXT,
  PRIMARY KEY (node, began_at)
);
CREATE INDEX spans_by_end ON spans (ended_at);

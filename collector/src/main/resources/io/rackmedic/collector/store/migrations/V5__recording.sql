-- What `rackmedic replay` reads: each epoch's settings, and segments of one snapshot and the entries
-- after it. The content is lines of JSON, compressed with gzip.
CREATE TABLE recording (
  kind TEXT NOT NULL,
  epoch BIGINT NOT NULL,
  segment INTEGER NOT NULL,
  part INTEGER NOT NULL,
  parts INTEGER NOT NULL,
  recorded_at BIGINT NOT NULL,
  content BYTEA NOT NULL,
  PRIMARY KEY (kind, epoch, segment, part)
);

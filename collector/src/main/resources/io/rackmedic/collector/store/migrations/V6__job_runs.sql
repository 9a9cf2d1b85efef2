-- Each run of a Slurm job or a pod, for `rackmedic job`. A task of an array also goes by a number of
-- its own, and by the id of the whole array.
CREATE TABLE job_runs (
  id TEXT NOT NULL,
  started_at BIGINT NOT NULL,
  number TEXT,
  whole TEXT,
  ended_at BIGINT,
  document TEXT NOT NULL,
  PRIMARY KEY (id, started_at)
);
CREATE INDEX job_runs_by_number ON job_runs (number) WHERE number IS NOT NULL;
CREATE INDEX job_runs_by_whole ON job_runs (whole) WHERE whole IS NOT NULL;
CREATE INDEX job_runs_by_end ON job_runs (ended_at);

-- What operators have set for the whole fleet, such as the stop switch.
CREATE TABLE controls (
  name TEXT NOT NULL PRIMARY KEY,
  document TEXT NOT NULL
);

-- Which history entries met which jobs.
CREATE TABLE job_history (
  job TEXT NOT NULL,
  position BIGINT NOT NULL,
  PRIMARY KEY (job, position)
);

-- The captures that were saved before reboots, in pieces of Base64.
CREATE TABLE captures (
  node TEXT NOT NULL,
  taken_at BIGINT NOT NULL,
  part INTEGER NOT NULL,
  parts INTEGER NOT NULL,
  zip TEXT NOT NULL,
  PRIMARY KEY (node, taken_at, part)
);

-- Which of the collectors on this database leads. It counts up the renewals for as long as it does.
CREATE TABLE lease (
  epoch BIGINT NOT NULL,
  leader TEXT,
  renewals BIGINT NOT NULL
);
INSERT INTO lease (epoch, leader, renewals) VALUES (0, NULL, 0);

CREATE INDEX repairs_by_node ON repairs (node, position);
CREATE INDEX job_history_by_position ON job_history (position);

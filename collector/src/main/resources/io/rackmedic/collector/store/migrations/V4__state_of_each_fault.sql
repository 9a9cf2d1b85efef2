-- A node's document now keeps the onset, incident and refusal of each fault, and is upgraded as it is read.
-- No table changes. This version keeps an older collector, which would lose that state, from opening the database.
UPDATE collector SET epoch = epoch WHERE 1 = 0;

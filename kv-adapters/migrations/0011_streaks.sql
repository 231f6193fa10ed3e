-- A URL's streak: how often in a row it has given the same sample, since when, and as JSON the sample before that.
ALTER TABLE drift_samples ADD COLUMN repeats INTEGER NOT NULL DEFAULT 1;
ALTER TABLE drift_samples ADD COLUMN same_since INTEGER;
ALTER TABLE drift_samples ADD COLUMN earlier TEXT;

CREATE INDEX ON events (canvas) WHERE (failed AND turn IS NOT NULL) OR tool = 'decide_proposal';

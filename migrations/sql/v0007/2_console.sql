-- Every page of the console asks when each feed was last heard.
CREATE INDEX ix_announcements_feeds ON announcements (source, stored_at) WHERE model_version <> 'decision';

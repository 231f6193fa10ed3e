BEGIN TRANSACTION;
CREATE TABLE api_keys (
    hash TEXT PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    tenant_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    label TEXT,
    created_at INTEGER NOT NULL
, vouched_until INTEGER NOT NULL DEFAULT 0, collected_at INTEGER NOT NULL DEFAULT 0);
INSERT INTO "api_keys" VALUES('06fdb26d86512ad9ded2485decbf154644dae2fbfcb9ac5ecb7b59ec14856b3e','key_06f429185190d00b22ea0a13','d7521e0c546971daf453fdb3','con_0b8effd1e8874fec7c9382dc',NULL,1798215546717,1798219206225,0);
INSERT INTO "api_keys" VALUES('49ae896cb0e44324e4bce058d3a313d97fce37b6d75021d4626f3bf121839053','key_b5ff30ff10aea3da426f50c1','4ce9fdd05ee8e17b0603bfbc','con_f29c71b31d76daadfd9a76de',NULL,1798215546738,1798219206567,1798215548397);
CREATE TABLE cache_rows (
    key TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    package TEXT NOT NULL,
    url TEXT NOT NULL,
    written_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    value TEXT NOT NULL
);
INSERT INTO "cache_rows" VALUES('robots:dba31b6f291fce02d1c49cb92eb381d86a0d8fa5373ddb6fbbf251385d0a916a','','','https://example.com/robots.txt',1798215547201,1800807547201,'{"fetchedAt":1798215547201,"text":""}');
INSERT INTO "cache_rows" VALUES('page:25d3b32ad462d0c62b1da69f364b69285175171722aa299d7e30d839a9e72345','4ce9fdd05ee8e17b0603bfbc','shop','https://example.com/articles/tide-tables',1798215547227,1798823947227,'{"extractedAt":1798215547227,"content":{"page":{"resources":[["article",{"title":"How to read a tide table","published":"2026-03-14T09:30:00Z","minutes":6,"image":"https://example.com/pictures/harbour.jpg","tags":["sea","guides"]}]],"fields":[["article",{"source":"its fields","present":1,"absent":0,"malformed":0}],["article.title",{"source":"`content` of `meta[property=''og:title'']`","present":1,"absent":0,"malformed":0}],["article.published",{"source":"`datetime` of `article time`","present":1,"absent":0,"malformed":0}],["article.minutes",{"source":"`.reading-time`","present":1,"absent":0,"malformed":0}],["article.image",{"source":"`src` of `article img`","present":1,"absent":0,"malformed":0}],["article.tags",{"source":"`.tags a`","present":1,"absent":0,"malformed":0}]],"digest":"ee52bc3896f2f26954c3a967f54b8f3a","validators":null,"redirectedTo":null,"next":null,"totalPages":null,"totalItems":null}}}');
INSERT INTO "cache_rows" VALUES('robots:073d78b339cc81e9b0d1796f9088f536f7f4aef306741f057cd4d8316b29ac54','','','https://example.org/robots.txt',1798215547258,1800807547258,'{"fetchedAt":1798215547258,"text":""}');
INSERT INTO "cache_rows" VALUES('declared:bdfb81a825c163b327cd6f79d16171a5f7b638a51d827a81278e5cce5c488dc7','','','https://example.org/.well-known/opensite.json',1798215547274,1798301947274,'{"fetchedAt":1798215547274,"text":""}');
CREATE TABLE consumers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    email TEXT NOT NULL,
    name TEXT,
    created_at INTEGER NOT NULL
);
INSERT INTO "consumers" VALUES('con_0b8effd1e8874fec7c9382dc','d7521e0c546971daf453fdb3','root@example.com',NULL,1798215546716);
INSERT INTO "consumers" VALUES('con_f29c71b31d76daadfd9a76de','4ce9fdd05ee8e17b0603bfbc','team@example.com',NULL,1798215546738);
CREATE TABLE drift_reports (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    reported_at INTEGER NOT NULL,
    report TEXT NOT NULL
);
INSERT INTO "drift_reports" VALUES('4ce9fdd05ee8e17b0603bfbc','e8163858a2a65ccc5e5d4e650a202ec019f56a47b7170a37d81099580ed25e11',1798215547311,'{"url":"https://example.com/articles/tide-tables","resource":null,"field":null,"note":"A note","reportedAt":"2026-12-25T16:19:07.311Z"}');
CREATE TABLE drift_rounds (
    tenant_id TEXT NOT NULL,
    package TEXT NOT NULL,
    due_at INTEGER NOT NULL,
    ended_at INTEGER NOT NULL DEFAULT 0,
    position INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, package)
);
INSERT INTO "drift_rounds" VALUES('4ce9fdd05ee8e17b0603bfbc','shop',1798215547311,0,0);
CREATE TABLE drift_samples (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    page TEXT NOT NULL,
    url_hash TEXT NOT NULL,
    taken_at INTEGER NOT NULL,
    failure TEXT,
    observed TEXT NOT NULL,
    UNIQUE (tenant_id, digest, origin, page, url_hash)
);
INSERT INTO "drift_samples" VALUES('4ce9fdd05ee8e17b0603bfbc','e8163858a2a65ccc5e5d4e650a202ec019f56a47b7170a37d81099580ed25e11','','article','c7362e1b97e1f508',1798215547216,NULL,'{"article.image":1,"article.minutes":1}');
CREATE TABLE drift_suspicions (
    tenant_id TEXT NOT NULL,
    digest TEXT NOT NULL,
    origin TEXT NOT NULL,
    field TEXT NOT NULL,
    suspicion TEXT NOT NULL,
    notify_at INTEGER,
    attempts INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (tenant_id, digest, origin, field)
);
CREATE TABLE gate_cells (
    name TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    expires_at INTEGER NOT NULL,
    state TEXT NOT NULL
);
INSERT INTO "gate_cells" VALUES('Host:example.com',17,1798301948202,'{"next_token":"2026-12-25T16:19:07.702Z","next_turn":"1970-01-01T00:00:00Z","last_retry":"1970-01-01T00:00:00Z","slots":{},"paused_until":"1970-01-01T00:00:00Z","slowdown":0.0,"calls":[],"breaker":null,"lanes":{"4ce9fdd05ee8e17b0603bfbc":{"next_token":"2026-12-25T16:19:08.202Z","next_turn":"1970-01-01T00:00:00Z","last_retry":"1970-01-01T00:00:00Z","slots":{},"paused_until":"1970-01-01T00:00:00Z","slowdown":0.0,"calls":[["2026-12-25T16:19:07.2Z",false],["2026-12-25T16:19:07.215Z",false]],"breaker":null}}}');
INSERT INTO "gate_cells" VALUES('Host:example.org',37,1798301947776,'{"next_token":"2026-12-25T16:19:07.776Z","next_turn":"1970-01-01T00:00:00Z","last_retry":"1970-01-01T00:00:00Z","slots":{},"paused_until":"1970-01-01T00:00:00Z","slowdown":0.0,"calls":[],"breaker":null,"lanes":{"records":{"next_token":"2026-12-25T16:19:07.776Z","next_turn":"1970-01-01T00:00:00Z","last_retry":"1970-01-01T00:00:00Z","slots":{},"paused_until":"1970-01-01T00:00:00Z","slowdown":0.0,"calls":[["2026-12-25T16:19:07.257Z",false],["2026-12-25T16:19:07.294Z",false]],"breaker":null}}}');
CREATE TABLE index_sizes (
    tenant_id TEXT PRIMARY KEY,
    bytes INTEGER NOT NULL
);
INSERT INTO "index_sizes" VALUES('d7521e0c546971daf453fdb3',2010);
CREATE TABLE migrations (version INTEGER PRIMARY KEY);
INSERT INTO "migrations" VALUES(1);
INSERT INTO "migrations" VALUES(2);
INSERT INTO "migrations" VALUES(3);
INSERT INTO "migrations" VALUES(4);
INSERT INTO "migrations" VALUES(5);
CREATE TABLE packages (
    tenant_id TEXT NOT NULL,
    id TEXT NOT NULL,
    version TEXT NOT NULL,
    active INTEGER NOT NULL,
    installed_at INTEGER NOT NULL,
    review TEXT NOT NULL,
    summary TEXT,
    body TEXT,
    PRIMARY KEY (tenant_id, id, version)
);
INSERT INTO "packages" VALUES('4ce9fdd05ee8e17b0603bfbc','shop','1.0.0',1,1798215547110,'{"verifiedOrigins":["https://example.com"],"identityBucket":"reputable","removed":false,"reason":null}','{"digest":"e8163858a2a65ccc5e5d4e650a202ec019f56a47b7170a37d81099580ed25e11","hostnames":["example.com"],"origins":["https://example.com"],"rateLimit":{"maxConcurrent":1,"requestsPerSecond":1.0},"passesChecks":true}','{"format":1,"definition":{"site":{"id":"shop","name":"shop","version":"1.0.0","origins":["example.com"],"rate_limit":{"max_concurrent":1,"requests_per_second":1}},"pages":{"article":{"url":"/articles/:slug","validate":"article.post","fixtures":[{"params":{"slug":"tide-tables"}},{"params":{"slug":"short-note"}},{"params":{"slug":"members-only"},"error_case":true}]}},"resources":{"article":{"page":"article","ttl":"medium","fields":{"title":[{"css":"meta[property=''og:title'']","attr":"content"},"h1"],"published":{"css":"article time","attr":"datetime","type":"date"},"minutes":{"css":".reading-time","regex":"\\d+","type":"integer","presence":0.9},"image":{"css":"article img","attr":"src","asset":"image","presence":0.5},"tags":{"each":".tags a","default":[]}}}}}}');
CREATE TABLE records (
    key TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL,
    host TEXT NOT NULL,
    canonical_key TEXT,
    listing INTEGER NOT NULL,
    in_sitemap INTEGER NOT NULL,
    fetched_at INTEGER NOT NULL,
    written_at INTEGER NOT NULL,
    bytes INTEGER NOT NULL,
    summary TEXT NOT NULL,
    value TEXT NOT NULL
);
INSERT INTO "records" VALUES('b78a208695de2d570678419fc774b385ada8d0ba','d7521e0c546971daf453fdb3','example.org',NULL,2,0,1798215547295,1798215547296,2010,'{"opensite":"0.1","url":"https://example.org/card","canonical":"https://example.org/card","site":{"name":"example.org","web":"https://example.org"},"kind":"page","title":"A card","description":"Kept","fetched_at":"2026-12-25T16:19:07.249Z","status":"live","source":"read"}','{"checkedAt":1798215547295,"refresh":{"secs":3600,"nanos":0},"validators":null,"hasTags":true,"record":{"opensite":"0.1","url":"https://example.org/card","canonical":"https://example.org/card","site":{"name":"example.org","web":"https://example.org"},"kind":"page","title":"A card","description":"Kept","fetched_at":"2026-12-25T16:19:07.249Z","status":"live","source":"read","cards":{"og":{"description":"Kept"}},"sitely":{"sources":{"description":"og:description","title":"<title>"},"tags":[{"kind":"title","key":"title","value":"A card","offset":0,"in_head":true},{"kind":"meta","key":"og:description","value":"Kept","offset":21,"in_head":true}],"redirects":[],"refreshed":false,"bytes":66,"truncated":false,"noindex":false,"pictures":[],"problems":[],"advice":[{"level":"error","code":"title_missing","message":"The page has no title in a tag that is read.","apps":["x","discord"],"fix":"<meta property=\"og:title\" content=\"A card\">"},{"level":"warning","code":"image_missing","message":"The page names no picture at an http or https address. 1200×630 suits every app.","apps":["x","slack","imessage","discord","linkedin","whatsapp","facebook"],"fix":"<meta property=\"og:image\" content=\"https://…/card.png\">"}]}}}');
CREATE TABLE revision (number INTEGER NOT NULL);
INSERT INTO "revision" VALUES(3);
CREATE TABLE signing_keys (
    version INTEGER PRIMARY KEY,
    secret TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
INSERT INTO "signing_keys" VALUES(1,'ef3fd677255808ac485fe9c7713c408053462f9cd2c576508306db12e8d9079f',1798215544046);
CREATE TABLE tenant_hostnames (
    hostname TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL
);
CREATE TABLE tenants (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    created_at INTEGER NOT NULL
, settings TEXT NOT NULL DEFAULT '{}', secret_hash TEXT, deleted_at INTEGER);
INSERT INTO "tenants" VALUES('d7521e0c546971daf453fdb3','',1798215544046,'{}',NULL,NULL);
INSERT INTO "tenants" VALUES('4ce9fdd05ee8e17b0603bfbc','team',1798215546731,'{"hostnames":[],"sites":null,"public":false,"corsOrigins":null,"rateLimitPerMinute":null}','7dc8bfaea2ccf24969f9506fb27a29e626de18de079b2d22bf8e5d38cd304681',NULL);
CREATE TABLE usage (
    tenant_id TEXT NOT NULL,
    day TEXT NOT NULL,
    key_id TEXT NOT NULL,
    consumer_id TEXT NOT NULL,
    requests INTEGER NOT NULL,
    cache_hits INTEGER NOT NULL,
    live_fetches INTEGER NOT NULL,
    errors INTEGER NOT NULL,
    PRIMARY KEY (tenant_id, day, key_id)
);
INSERT INTO "usage" VALUES('4ce9fdd05ee8e17b0603bfbc','2026-12-25','key_b5ff30ff10aea3da426f50c1','con_f29c71b31d76daadfd9a76de',12,2,1,0);
CREATE TABLE walk_queue (
    origin TEXT NOT NULL,
    key TEXT NOT NULL,
    url TEXT NOT NULL,
    stage INTEGER NOT NULL,
    failures INTEGER NOT NULL,
    PRIMARY KEY (origin, key)
);
CREATE TABLE walks (
    origin TEXT PRIMARY KEY,
    under_way INTEGER NOT NULL,
    due_at INTEGER NOT NULL
);
CREATE INDEX cache_rows_by_expiry ON cache_rows (expires_at);
CREATE INDEX records_by_age ON records (tenant_id, written_at, key);
CREATE INDEX records_by_host ON records (tenant_id, host, fetched_at, key);
CREATE INDEX records_by_canonical ON records (canonical_key, fetched_at) WHERE canonical_key IS NOT NULL;
CREATE TRIGGER record_added AFTER INSERT ON records
BEGIN INSERT INTO index_sizes VALUES (new.tenant_id, new.bytes) ON CONFLICT (tenant_id) DO UPDATE SET bytes = bytes + new.bytes; END;
CREATE TRIGGER record_replaced AFTER UPDATE OF bytes ON records
BEGIN UPDATE index_sizes SET bytes = bytes + new.bytes - old.bytes WHERE tenant_id = new.tenant_id; END;
CREATE TRIGGER record_deleted AFTER DELETE ON records
BEGIN UPDATE index_sizes SET bytes = bytes - old.bytes WHERE tenant_id = old.tenant_id; END;
CREATE INDEX walk_queue_in_order ON walk_queue (origin, stage, failures);
CREATE INDEX api_keys_by_consumer ON api_keys (tenant_id, consumer_id);
CREATE INDEX api_keys_to_collect ON api_keys (collected_at) WHERE collected_at < vouched_until;
CREATE INDEX consumers_by_tenant ON consumers (tenant_id);
CREATE INDEX cache_rows_by_package ON cache_rows (tenant_id, package, url);
CREATE INDEX packages_in_use ON packages (tenant_id) WHERE active OR summary IS NULL;
CREATE INDEX drift_rounds_by_time ON drift_rounds (due_at);
CREATE INDEX drift_reports_by_package ON drift_reports (tenant_id, digest);
COMMIT;

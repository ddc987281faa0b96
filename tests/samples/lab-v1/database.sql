BEGIN TRANSACTION;
CREATE TABLE otree_chatmessage (
	id INTEGER NOT NULL, 
	channel VARCHAR(255), 
	participant_id INTEGER, 
	nickname VARCHAR(255), 
	body TEXT, 
	timestamp FLOAT, 
	PRIMARY KEY (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedgbatwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	id_in_subsession INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedgroupwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	group_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_completedsubsessionwaitpage (
	id INTEGER NOT NULL, 
	page_index INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_pagetimebatch (
	id INTEGER NOT NULL, 
	text TEXT, 
	PRIMARY KEY (id)
);
INSERT INTO "otree_pagetimebatch" VALUES(1,'v0f5bxbr,1,k0pv6vxb,0,,InitializeParticipant,1798220962,1,0,0
');
CREATE TABLE otree_participant (
	id INTEGER NOT NULL, 
	_vars TEXT, 
	session_id INTEGER, 
	label VARCHAR(100), 
	id_in_session INTEGER, 
	payoff TEXT, 
	status VARCHAR(50) NOT NULL, 
	time_started_utc VARCHAR(50), 
	mturk_assignment_id VARCHAR(50), 
	mturk_worker_id VARCHAR(50), 
	_index_in_pages INTEGER, 
	_monitor_note_json VARCHAR(300), 
	code VARCHAR(16) NOT NULL, 
	_session_code VARCHAR(16), 
	visited BOOLEAN, 
	_last_page_timestamp INTEGER, 
	_last_request_timestamp INTEGER, 
	is_on_wait_page BOOLEAN, 
	_current_page_name VARCHAR(200), 
	_current_app_name VARCHAR(200), 
	_round_number INTEGER, 
	_current_form_page_url VARCHAR(500), 
	_max_page_index INTEGER, 
	_is_bot BOOLEAN, 
	is_browser_bot BOOLEAN, 
	_timeout_expiration_time FLOAT, 
	_timeout_page_index INTEGER, 
	_waitpage_is_connected BOOLEAN, 
	_waitpage_tab_hidden BOOLEAN, 
	_gbat_page_index INTEGER, 
	_gbat_grouped BOOLEAN, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE, 
	CHECK (visited IN (0, 1)), 
	CHECK (is_on_wait_page IN (0, 1)), 
	CHECK (_is_bot IN (0, 1)), 
	CHECK (is_browser_bot IN (0, 1)), 
	CHECK (_waitpage_is_connected IN (0, 1)), 
	CHECK (_waitpage_tab_hidden IN (0, 1)), 
	CHECK (_gbat_grouped IN (0, 1))
);
INSERT INTO "otree_participant" VALUES(1,'gAR9lC4=
',1,'PC01',1,'0','','2026-12-25 17:49:22.075115',NULL,NULL,4,'[]','k0pv6vxb','v0f5bxbr',1,1798220963,1798220963,0,'Play','pd_indefinite',1,NULL,6,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(2,'gAR9lC4=
',1,'PC02',2,'0','','2026-12-25 17:49:23.223078',NULL,NULL,4,'[]','u5r2gbmx','v0f5bxbr',1,1798220963,1798220963,0,'Play','pd_indefinite',1,NULL,6,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(3,'gAR9lC4=
',1,'PC03',3,'0','','2026-12-25 17:49:23.835580',NULL,NULL,6,'[]','tjgyhuho','v0f5bxbr',1,1798220963,1798220964,0,'Payment','pd_indefinite',1,NULL,6,0,0,NULL,NULL,0,0,NULL,NULL);
CREATE TABLE otree_participantvarsfromrest (
	id INTEGER NOT NULL, 
	participant_label VARCHAR(255), 
	room_name VARCHAR(255), 
	_json_data TEXT, 
	PRIMARY KEY (id)
);
CREATE TABLE otree_roomtosession (
	id INTEGER NOT NULL, 
	room_name VARCHAR(255), 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	UNIQUE (room_name), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
CREATE TABLE otree_session (
	id INTEGER NOT NULL, 
	_vars TEXT, 
	config TEXT, 
	label VARCHAR, 
	code VARCHAR(16) NOT NULL, 
	"mturk_HITId" VARCHAR(300), 
	"mturk_HITGroupId" VARCHAR(300), 
	is_mturk BOOLEAN, 
	mturk_use_sandbox BOOLEAN, 
	mturk_expiration FLOAT, 
	mturk_qual_id VARCHAR(50), 
	archived BOOLEAN, 
	comment TEXT, 
	_anonymous_code VARCHAR(20) NOT NULL, 
	is_demo BOOLEAN, 
	_admin_report_app_names TEXT, 
	_admin_report_num_rounds VARCHAR(255), 
	num_participants INTEGER, 
	_created INTEGER, 
	PRIMARY KEY (id), 
	CHECK (is_mturk IN (0, 1)), 
	CHECK (mturk_use_sandbox IN (0, 1)), 
	CHECK (archived IN (0, 1)), 
	CHECK (is_demo IN (0, 1))
);
INSERT INTO "otree_session" VALUES(1,'gAR9lC4=
','gASVZgQAAAAAAAB9lCiMFW51bV9kZW1vX3BhcnRpY2lwYW50c5RLCowFZGVsdGGURz/oAAAAAAAAjAZyZXdhcmSUR0BEAAAAAAAAjAZzdWNrZXKUR0AoAAAAAAAAjAp0ZW1wdGF0aW9ulEdASQAAAAAAAIwKcHVuaXNobWVudJRHQDkAAAAAAACMBW5vaXNllEc/wAAAAAAAAIwKc3VwZXJnYW1lc5RLA4wSdGltZV9saW1pdF9taW51dGVzlEdAXgAAAAAAAIwLdGVybWluYXRpb26UjAVibG9ja5SMDGJsb2NrX2xlbmd0aJRLAowMZml4ZWRfbGVuZ3RolEsKjARzZWVklEsLjAdsZW5ndGhzlIwFMywyLDSUjBNtYXRjaGluZ19ncm91cF9zaXpllEsEjAhtYXRjaGluZ5SMBnJhbmRvbZSMCGdyb3VwaW5nlIwFc2VhdHOUjAl0cmVhdG1lbnSUjACUjAp0cmVhdG1lbnRzlGgXjAhvcHBvbmVudJRoF4wEYm90c5SMDGFjdHI6bW9kZWxlcpSMCWJvdF9zaGFyZZRHP9AAAAAAAACMCWtlZXBfYm90c5SJjAxwYXJ0bmVyX2luZm+UjAZjaGFuY2WUjA1ndWVzc19wYXJ0bmVylIiMEWJvdF9kZWxheV9zZWNvbmRzlEcAAAAAAAAAAIwUYm90X2RlYWRsaW5lX3NlY29uZHOUR0BeAAAAAAAAjAxiZWxpZWZfcHJpemWUSwWMDWJlbGllZl9yb3VuZHOUjANhbGyUjA1yb3VuZF9zZWNvbmRzlEcAAAAAAAAAAIwQcmVtaW5kZXJfc2Vjb25kc5RHQCQAAAAAAACMEG1pc3NlZF9kZWFkbGluZXOUSwOMDGdvbmVfc2Vjb25kc5RHQHLAAAAAAACMFGxvbmdlc3Rfd2FpdF9taW51dGVzlEdANAAAAAAAAIwNcXVpel9hdHRlbXB0c5RLMowIc3RhbmRfaW6UjANURlSUjAdwYXltZW50lIwGcmFuZG9tlIwRcGFydGljaXBhdGlvbl9mZWWUjA5vdHJlZS5jdXJyZW5jeZSMEVJlYWxXb3JsZEN1cnJlbmN5lJOUjAQ0LjAwlIWUUpSMHXJlYWxfd29ybGRfY3VycmVuY3lfcGVyX3BvaW50lEc/aJN0vGp++owLcm91bmRfdXBfdG+URwAAAAAAAAAAjAhjdXJyZW5jeZSMA0VVUpSMD2NvbXBsZXRpb25fbGlua5RoF4wIbGFuZ3VhZ2WUjAJlbpSMCnRleHRzX2ZpbGWUaBeMD2Nvb3BlcmF0ZV9sYWJlbJSMAUGUjAxkZWZlY3RfbGFiZWyUjAFClIwLbGFiZWxfb3JkZXKUjA9jb29wZXJhdGVfZmlyc3SUjARuYW1llIwNcGRfaW5kZWZpbml0ZZSMDGRpc3BsYXlfbmFtZZSMFlBlb3BsZSBwbGF5IGVhY2ggb3RoZXKUjAxhcHBfc2VxdWVuY2WUXZRoRmGMA2RvY5RoF3Uu
','','v0f5bxbr',NULL,NULL,0,1,NULL,'',0,NULL,'pipafalu',0,'pd_indefinite','1',3,1.79822096149992680545e+09);
CREATE TABLE otree_taskqueuemessage (
	id INTEGER NOT NULL, 
	method VARCHAR(50), 
	kwargs_json TEXT, 
	epoch_time INTEGER, 
	PRIMARY KEY (id)
);
CREATE TABLE pd_indefinite_event (
	id INTEGER NOT NULL, 
	subsession_id INTEGER NOT NULL, 
	number INTEGER NOT NULL, 
	data TEXT NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (subsession_id, number), 
	FOREIGN KEY(subsession_id) REFERENCES pd_indefinite_subsession (id) ON DELETE CASCADE
);
INSERT INTO "pd_indefinite_event" VALUES(1,1,0,'{"kind": "created", "at": 1798220961.4978793, "version": 1, "seed": 11, "designs": [{"delta": 0.75, "reward": 40.0, "sucker": 12.0, "temptation": 50.0, "punishment": 25.0, "noise": 0.125, "supergames": 3, "time_limit_minutes": 120.0, "termination": "block", "block_length": 2, "fixed_length": 10, "seed": "11", "lengths": "3,2,4", "matching_group_size": 4, "matching": "random", "grouping": "seats", "treatment": "", "treatments": "", "opponent": "", "bots": "actr:modeler", "bot_share": 0.25, "keep_bots": false, "partner_info": "chance", "guess_partner": true, "bot_delay_seconds": 0.0, "bot_deadline_seconds": 120.0, "belief_prize": 5.0, "belief_rounds": "all", "round_seconds": 0.0, "reminder_seconds": 10.0, "missed_deadlines": 3, "gone_seconds": 300.0, "longest_wait_minutes": 20.0, "quiz_attempts": 50, "stand_in": "TFT", "payment": "random", "participation_fee": 4.0, "real_world_currency_per_point": 0.003, "round_up_to": 0.0, "currency": "EUR", "completion_link": "", "language": "en", "texts_file": "", "cooperate_label": "A", "defect_label": "B", "label_order": "cooperate_first"}], "groups": [{"treatment": 0, "subjects": [1, 2, 3], "lengths": [3, 2, 4]}], "texts": [{}], "names": {"actr:modeler": "actr:modeler"}, "warnings": []}');
INSERT INTO "pd_indefinite_event" VALUES(2,1,1,'{"kind": "status", "at": 1798220962.304, "subject": 1, "stage": "consent"}');
INSERT INTO "pd_indefinite_event" VALUES(3,1,2,'{"kind": "status", "at": 1798220962.445, "subject": 1, "stage": "instructions"}');
INSERT INTO "pd_indefinite_event" VALUES(4,1,3,'{"kind": "status", "at": 1798220962.662, "subject": 1, "stage": "quiz"}');
INSERT INTO "pd_indefinite_event" VALUES(5,1,4,'{"kind": "status", "at": 1798220962.984, "subject": 1, "stage": "play"}');
INSERT INTO "pd_indefinite_event" VALUES(6,1,5,'{"kind": "status", "at": 1798220963.283, "subject": 2, "stage": "consent"}');
INSERT INTO "pd_indefinite_event" VALUES(7,1,6,'{"kind": "status", "at": 1798220963.409, "subject": 2, "stage": "instructions"}');
INSERT INTO "pd_indefinite_event" VALUES(8,1,7,'{"kind": "status", "at": 1798220963.563, "subject": 2, "stage": "quiz"}');
INSERT INTO "pd_indefinite_event" VALUES(9,1,8,'{"kind": "status", "at": 1798220963.731, "subject": 2, "stage": "play"}');
INSERT INTO "pd_indefinite_event" VALUES(10,1,9,'{"kind": "status", "at": 1798220963.885, "subject": 3, "stage": "consent"}');
INSERT INTO "pd_indefinite_event" VALUES(11,1,10,'{"kind": "status", "at": 1798220963.971, "subject": 3, "out": "declined"}');
INSERT INTO "pd_indefinite_event" VALUES(12,1,11,'{"kind": "start", "at": 1798220964.43, "group": 1, "subjects": [1, 2, 3]}');
INSERT INTO "pd_indefinite_event" VALUES(13,1,12,'{"kind": "supergame", "at": 1798220964.43, "group": 1, "length": 3, "pairs": [[["1", "human"], ["bot-g1-1-s1", "actr:modeler"]], [["2", "human"], ["3", "human"]]]}');
INSERT INTO "pd_indefinite_event" VALUES(14,1,13,'{"kind": "choice", "at": 1798220964.455, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [], \"prediction\": null}"}');
INSERT INTO "pd_indefinite_event" VALUES(15,1,14,'{"kind": "choice", "at": 1798220964.486, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 56, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(16,1,15,'{"kind": "round", "at": 1798220964.486, "group": 1, "pair": 0, "actions": ["C", "D"], "points": [12.0, 50.0], "belief_points": [0.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(17,1,16,'{"kind": "choice", "at": 1798220964.486, "group": 1, "pair": 1, "side": 0, "action": "D", "by": "player", "ms": 56, "belief": 0.62}');
INSERT INTO "pd_indefinite_event" VALUES(18,1,17,'{"kind": "choice", "at": 1798220964.486, "group": 1, "pair": 1, "side": 1, "action": "C", "by": "stand_in"}');
INSERT INTO "pd_indefinite_event" VALUES(19,1,18,'{"kind": "round", "at": 1798220964.486, "group": 1, "pair": 1, "actions": ["D", "C"], "points": [50.0, 12.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(20,1,19,'{"kind": "choice", "at": 1798220964.51, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [{\"cue\": \"DC?\", \"retrieved\": null, \"base_level\": null, \"activation\": null}], \"prediction\": null}"}');
INSERT INTO "pd_indefinite_event" VALUES(21,1,20,'{"kind": "choice", "at": 1798220964.532, "group": 1, "pair": 0, "side": 0, "action": "D", "by": "player", "ms": 46, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(22,1,21,'{"kind": "round", "at": 1798220964.532, "group": 1, "pair": 0, "actions": ["C", "D"], "points": [12.0, 50.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(23,1,22,'{"kind": "choice", "at": 1798220964.532, "group": 1, "pair": 1, "side": 0, "action": "C", "by": "player", "ms": 46, "belief": 0.62}');
INSERT INTO "pd_indefinite_event" VALUES(24,1,23,'{"kind": "choice", "at": 1798220964.532, "group": 1, "pair": 1, "side": 1, "action": "D", "by": "stand_in"}');
INSERT INTO "pd_indefinite_event" VALUES(25,1,24,'{"kind": "round", "at": 1798220964.532, "group": 1, "pair": 1, "actions": ["C", "D"], "points": [12.0, 50.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(26,1,25,'{"kind": "choice", "at": 1798220964.558, "group": 1, "pair": 0, "side": 1, "action": "C", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [{\"cue\": \"DC?\", \"retrieved\": \"DCC\", \"base_level\": 1.753279, \"activation\": 1.887886}], \"prediction\": \"C\"}"}');
INSERT INTO "pd_indefinite_event" VALUES(27,1,26,'{"kind": "choice", "at": 1798220964.578, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 46, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(28,1,27,'{"kind": "round", "at": 1798220964.578, "group": 1, "pair": 0, "actions": ["C", "C"], "points": [40.0, 40.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(29,1,28,'{"kind": "choice", "at": 1798220964.578, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [{\"cue\": \"CC?\", \"retrieved\": null, \"base_level\": null, \"activation\": null}], \"prediction\": null}"}');
INSERT INTO "pd_indefinite_event" VALUES(30,1,29,'{"kind": "choice", "at": 1798220964.578, "group": 1, "pair": 1, "side": 0, "action": "C", "by": "player", "ms": 46, "belief": 0.62}');
INSERT INTO "pd_indefinite_event" VALUES(31,1,30,'{"kind": "choice", "at": 1798220964.578, "group": 1, "pair": 1, "side": 1, "action": "C", "by": "stand_in"}');
INSERT INTO "pd_indefinite_event" VALUES(32,1,31,'{"kind": "round", "at": 1798220964.578, "group": 1, "pair": 1, "actions": ["C", "C"], "points": [40.0, 40.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(33,1,32,'{"kind": "choice", "at": 1798220964.642, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 64, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(34,1,33,'{"kind": "round", "at": 1798220964.642, "group": 1, "pair": 0, "actions": ["C", "D"], "points": [12.0, 50.0], "belief_points": [0.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(35,1,34,'{"kind": "choice", "at": 1798220964.642, "group": 1, "pair": 1, "side": 0, "action": "D", "by": "player", "ms": 64, "belief": 0.62}');
INSERT INTO "pd_indefinite_event" VALUES(36,1,35,'{"kind": "choice", "at": 1798220964.642, "group": 1, "pair": 1, "side": 1, "action": "C", "by": "stand_in"}');
INSERT INTO "pd_indefinite_event" VALUES(37,1,36,'{"kind": "round", "at": 1798220964.642, "group": 1, "pair": 1, "actions": ["D", "C"], "points": [50.0, 12.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(38,1,37,'{"kind": "continue", "at": 1798220964.685, "subject": 1, "guess": true}');
INSERT INTO "pd_indefinite_event" VALUES(39,1,38,'{"kind": "continue", "at": 1798220964.685, "subject": 2, "guess": false}');
INSERT INTO "pd_indefinite_event" VALUES(40,1,39,'{"kind": "supergame", "at": 1798220964.685, "group": 1, "length": 2, "pairs": [[["1", "human"], ["bot-g1-1-s2", "actr:modeler"]], [["2", "human"], ["3", "human"]]]}');
INSERT INTO "pd_indefinite_event" VALUES(41,1,40,'{"kind": "choice", "at": 1798220964.707, "group": 1, "pair": 0, "side": 1, "action": "C", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [], \"prediction\": null}"}');
INSERT INTO "pd_indefinite_event" VALUES(42,1,41,'{"kind": "choice", "at": 1798220964.733, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 48, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(43,1,42,'{"kind": "round", "at": 1798220964.733, "group": 1, "pair": 0, "actions": ["C", "C"], "points": [40.0, 40.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(44,1,43,'{"kind": "choice", "at": 1798220964.733, "group": 1, "pair": 1, "side": 0, "action": "D", "by": "player", "ms": 48, "belief": 0.62}');
INSERT INTO "pd_indefinite_event" VALUES(45,1,44,'{"kind": "choice", "at": 1798220964.733, "group": 1, "pair": 1, "side": 1, "action": "C", "by": "stand_in"}');
INSERT INTO "pd_indefinite_event" VALUES(46,1,45,'{"kind": "round", "at": 1798220964.733, "group": 1, "pair": 1, "actions": ["D", "C"], "points": [50.0, 12.0], "belief_points": [5.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(47,1,46,'{"kind": "choice", "at": 1798220964.756, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 0, "notes": "{\"version\": 1, \"retrievals\": [{\"cue\": \"CC?\", \"retrieved\": null, \"base_level\": null, \"activation\": null}], \"prediction\": null}"}');
INSERT INTO "pd_indefinite_event" VALUES(48,1,47,'{"kind": "choice", "at": 1798220964.778, "group": 1, "pair": 0, "side": 0, "action": "D", "by": "player", "ms": 45, "belief": 0.61}');
INSERT INTO "pd_indefinite_event" VALUES(49,1,48,'{"kind": "round", "at": 1798220964.778, "group": 1, "pair": 0, "actions": ["D", "D"], "points": [25.0, 25.0], "belief_points": [0.0, 0.0]}');
INSERT INTO "pd_indefinite_event" VALUES(50,1,49,'{"kind": "time", "at": 1798220964.969, "group": 1, "seconds": 300.0}');
CREATE TABLE pd_indefinite_group (
	id INTEGER NOT NULL, 
	id_in_subsession INTEGER, 
	round_number INTEGER, 
	subsession_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(subsession_id) REFERENCES pd_indefinite_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "pd_indefinite_group" VALUES(1,1,1,1,1);
CREATE TABLE pd_indefinite_player (
	id INTEGER NOT NULL, 
	id_in_group INTEGER, 
	_payoff TEXT, 
	round_number INTEGER, 
	_role VARCHAR NOT NULL, 
	consent BOOLEAN, 
	quiz_attempts INTEGER, 
	quiz_passed BOOLEAN, 
	quiz_answers TEXT, 
	age INTEGER, 
	gender VARCHAR(10000), 
	studies VARCHAR(10000), 
	approach TEXT, 
	treatment VARCHAR(10000), 
	matching_group INTEGER, 
	points FLOAT, 
	payment FLOAT, 
	subsession_id INTEGER, 
	group_id INTEGER, 
	participant_id INTEGER, 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	CHECK (consent IN (0, 1)), 
	CHECK (quiz_passed IN (0, 1)), 
	FOREIGN KEY(subsession_id) REFERENCES pd_indefinite_subsession (id) ON DELETE CASCADE, 
	FOREIGN KEY(group_id) REFERENCES pd_indefinite_group (id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "pd_indefinite_player" VALUES(1,1,'0',1,'',1,2,1,'[{"answers": {"points_alike": "", "points_own": "", "points_other": "", "continue": "", "block": "", "who": "", "matching": "", "noise": "", "belief": "", "payment": ""}, "wrong": ["points_alike", "points_own", "points_other", "continue", "block", "who", "matching", "noise", "belief", "payment"]}, {"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.75", "block": "first", "who": "hidden", "matching": "random", "noise": "no", "belief": "true", "payment": "random"}, "wrong": []}]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,1,1);
INSERT INTO "pd_indefinite_player" VALUES(2,2,'0',1,'',1,1,1,'[{"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.75", "block": "first", "who": "hidden", "matching": "random", "noise": "no", "belief": "true", "payment": "random"}, "wrong": []}]',NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1,1,2,1);
INSERT INTO "pd_indefinite_player" VALUES(3,3,'0',1,'',0,0,NULL,'[]',NULL,NULL,NULL,NULL,'D75R40-noise0.125-block2-1bots-actr:modeler-hidden-beliefs-payone',1,0.0,4.0,1,1,3,1);
CREATE TABLE pd_indefinite_subsession (
	id INTEGER NOT NULL, 
	round_number INTEGER, 
	seed VARCHAR(10000), 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "pd_indefinite_subsession" VALUES(1,1,'11',1);
CREATE INDEX ix_otree_session__anonymous_code ON otree_session (_anonymous_code);
CREATE INDEX ix_otree_session_archived ON otree_session (archived);
CREATE UNIQUE INDEX ix_otree_session_code ON otree_session (code);
CREATE INDEX ix_otree_participant__index_in_pages ON otree_participant (_index_in_pages);
CREATE INDEX ix_otree_participant_visited ON otree_participant (visited);
CREATE UNIQUE INDEX ix_otree_participant_code ON otree_participant (code);
CREATE INDEX ix_pd_indefinite_subsession_round_number ON pd_indefinite_subsession (round_number);
CREATE INDEX ix_pd_indefinite_group_id_in_subsession ON pd_indefinite_group (id_in_subsession);
CREATE INDEX ix_pd_indefinite_group_round_number ON pd_indefinite_group (round_number);
CREATE INDEX ix_pd_indefinite_player_id_in_group ON pd_indefinite_player (id_in_group);
CREATE INDEX ix_pd_indefinite_player_round_number ON pd_indefinite_player (round_number);
COMMIT;

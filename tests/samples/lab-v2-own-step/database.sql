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
INSERT INTO "otree_pagetimebatch" VALUES(1,'5chx8q03,1,5lki9pwq,0,,InitializeParticipant,1798891461,1,0,0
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
',1,'seat0001',1,'406.6667','','2027-01-02 12:04:21.290830',NULL,NULL,6,'[]','5lki9pwq','5chx8q03',1,1798891461,1798891461,0,'Payment','pd_indefinite',1,NULL,6,0,0,NULL,NULL,0,0,NULL,NULL);
INSERT INTO "otree_participant" VALUES(2,'gAR9lC4=
',1,'seat0002',2,'483.3333','','2027-01-02 12:04:21.310697',NULL,NULL,6,'[]','d58odv1x','5chx8q03',1,1798891461,1798891461,0,'Payment','pd_indefinite',1,NULL,6,0,0,NULL,NULL,0,0,NULL,NULL);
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
','gASVEQcAAAAAAAB9lCiMFW51bV9kZW1vX3BhcnRpY2lwYW50c5RLAowFZGVsdGGURz/gAAAAAAAAjAZyZXdhcmSUR0BEAAAAAAAAjAZzdWNrZXKUR0AoAAAAAAAAjAp0ZW1wdGF0aW9ulEdASQAAAAAAAIwKcHVuaXNobWVudJRHQDkAAAAAAACMBGdhaW6URwAAAAAAAAAAjARsb3NzlEcAAAAAAAAAAIwFbm9pc2WURwAAAAAAAAAAjAptb25pdG9yaW5nlIwHcGVyZmVjdJSMDHNpZ25hbF9lcnJvcpRHAAAAAAAAAACMCnN1cGVyZ2FtZXOUSwKMEnRpbWVfbGltaXRfbWludXRlc5RHQF4AAAAAAACMC3Rlcm1pbmF0aW9ulIwGcmFuZG9tlIwMYmxvY2tfbGVuZ3RolEsEjAxmaXhlZF9sZW5ndGiUSwqMBHNlZWSUjAExlIwHbGVuZ3Roc5SMAzIsMpSMDHNhbWVfbGVuZ3Roc5SJjBNtYXRjaGluZ19ncm91cF9zaXpllEsCjAhtYXRjaGluZ5RoEIwIZ3JvdXBpbmeUjAVzZWF0c5SMCXRyZWF0bWVudJSMAJSMCnRyZWF0bWVudHOUaB2MBXBhcnRzlGgdjApwYXJ0X29yZGVylIwFZml4ZWSUjAhwcmFjdGljZZSJjAhvcHBvbmVudJRoHYwOb3Bwb25lbnRfb3JkZXKUaCGMCmJvdF9jaGFuY2WURz/wAAAAAAAAjA9wYXNzaXZlX3N1YmplY3SUiYwEYm90c5RoHYwJYm90X3NoYXJllEcAAAAAAAAAAIwJa2VlcF9ib3RzlImMDHBhcnRuZXJfaW5mb5SMCGlkZW50aXR5lIwRYm90X2RlbGF5X3NlY29uZHOURwAAAAAAAAAAjBRib3RfZGVhZGxpbmVfc2Vjb25kc5RHQF4AAAAAAACMDXJvdW5kX3NlY29uZHOURwAAAAAAAAAAjAxzdGVwX3NlY29uZHOURwAAAAAAAAAAjA13YXRjaF9zZWNvbmRzlEcAAAAAAAAAAIwQcmVtaW5kZXJfc2Vjb25kc5RHQCQAAAAAAACMEG1pc3NlZF9kZWFkbGluZXOUSwOMDGdvbmVfc2Vjb25kc5RHQHLAAAAAAACMFGxvbmdlc3Rfd2FpdF9taW51dGVzlEdANAAAAAAAAIwIc3RhbmRfaW6UjANURlSUjAdwYXltZW50lIwDYWxslIwRcGFydGljaXBhdGlvbl9mZWWUjA5vdHJlZS5jdXJyZW5jeZSMEVJlYWxXb3JsZEN1cnJlbmN5lJOUjAQ0LjUwlIWUUpSMHXJlYWxfd29ybGRfY3VycmVuY3lfcGVyX3BvaW50lEc/aJN0vGp++owLcm91bmRfdXBfdG+URwAAAAAAAAAAjAhjdXJyZW5jeZSMA0VVUpSMD2NvbXBsZXRpb25fbGlua5RoHYwIbGFuZ3VhZ2WUjAJlbpSMCnRleHRzX2ZpbGWUaB2MDnF1ZXN0aW9uc19maWxllGgdjAVzdGVwc5SMCGJvbnVzLnB5lIwPY29vcGVyYXRlX2xhYmVslIwBQZSMDGRlZmVjdF9sYWJlbJSMAUKUjAtsYWJlbF9vcmRlcpSMD2Nvb3BlcmF0ZV9maXJzdJSMDXF1aXpfYXR0ZW1wdHOUSzKMCGJvdF9pbmZvlIwEa2luZJSMCWRlbGVnYXRlc5RoHYwKZGVsZWdhdGlvbpSMB2JpbmRpbmeUjA9kZWxlZ2F0aW9uX3RvbGSUiYwFcGxhbnOUjARub25llIwJcGxhbl9tZW51lIwbQWxsRDsgQWxsQzsgR3JpbTsgVEZUOyBXU0xTlIwMcGxhbl9iaW5kaW5nlImMB2FkdmlzZXKUaB2MBGNoYXSUaFmMC2NoYXRfYmVmb3JllIwJc3VwZXJnYW1llIwMY2hhdF9zZWNvbmRzlEdATgAAAAAAAIwJY2hhdF9tZW51lGgdjAxiZWxpZWZfcHJpemWURwAAAAAAAAAAjA1iZWxpZWZfcm91bmRzlGg4jA1ndWVzc19wYXJ0bmVylImMD2NvbmZpcm1fc2Vjb25kc5RHAAAAAAAAAACMC3dhaXRpbmdfcGF5lEcAAAAAAAAAAIwQcmVjb3JkX2F0dGVudGlvbpSJjAhwcm9saWZpY5SJjA9jb21wbGV0aW9uX2NvZGWUaB2MDW5vX2dyb3VwX2NvZGWUaB2MEGZhaWxlZF9xdWl6X2NvZGWUaB2MDWRlY2xpbmVkX2NvZGWUaB2MCWxlZnRfY29kZZRoHYwEbmFtZZSMCHBkX3Nob3J0lIwMZGlzcGxheV9uYW1llIwXQSBzaG9ydCB0cnktb3V0IGZvciB0d2+UjAxhcHBfc2VxdWVuY2WUXZSMDXBkX2luZGVmaW5pdGWUYYwDZG9jlGgddS4=
','','5chx8q03',NULL,NULL,0,1,NULL,'',0,NULL,'vebofatu',0,'pd_indefinite','1',2,1798891461.17609);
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
INSERT INTO "pd_indefinite_event" VALUES(1,1,0,'{"kind": "created", "at": 1798891461.169, "version": 2, "seed": 1, "designs": [{"context": {"part": "", "part_number": 1, "part_count": 1, "one_group": false, "tags": [], "questions": "", "apps_before": false, "apps_after": false}, "delta": 0.5, "reward": 40.0, "sucker": 12.0, "temptation": 50.0, "punishment": 25.0, "gain": 0.0, "loss": 0.0, "noise": 0.0, "monitoring": "perfect", "signal_error": 0.0, "supergames": 2, "time_limit_minutes": 120.0, "termination": "random", "block_length": 4, "fixed_length": 10, "seed": "1", "lengths": "2,2", "same_lengths": false, "matching_group_size": 2, "matching": "random", "grouping": "seats", "treatment": "", "treatments": "", "parts": "", "part_order": "fixed", "practice": false, "opponent": "", "opponent_order": "fixed", "bot_chance": 1.0, "passive_subject": false, "bots": "", "bot_share": 0.0, "keep_bots": false, "partner_info": "identity", "bot_delay_seconds": 0.0, "bot_deadline_seconds": 120.0, "round_seconds": 0.0, "step_seconds": 0.0, "watch_seconds": 0.0, "reminder_seconds": 10.0, "missed_deadlines": 3, "gone_seconds": 300.0, "longest_wait_minutes": 20.0, "stand_in": "TFT", "payment": "all", "participation_fee": 4.5, "real_world_currency_per_point": 0.003, "round_up_to": 0.0, "currency": "EUR", "completion_link": "", "language": "en", "texts_file": "", "questions_file": "", "steps": "bonus.py", "cooperate_label": "A", "defect_label": "B", "label_order": "cooperate_first", "quiz_attempts": 50, "bot_info": "kind", "delegates": "", "delegation": "binding", "delegation_told": false, "plans": "none", "plan_menu": "AllD; AllC; Grim; TFT; WSLS", "plan_binding": false, "adviser": "", "chat": "none", "chat_before": "supergame", "chat_seconds": 60.0, "chat_menu": "", "belief_prize": 0.0, "belief_rounds": "all", "guess_partner": false, "confirm_seconds": 0.0, "waiting_pay": 0.0, "record_attention": false, "prolific": false, "completion_code": "", "no_group_code": "", "failed_quiz_code": "", "declined_code": "", "left_code": ""}], "arms": [[0]], "groups": [{"treatment": 0, "subjects": [1, 2], "lengths": [2, 2], "ordinal": 0}], "texts": [{"decimal_mark": ".", "percent": "$number%", "either": "$first or $second", "next": "Next", "yes": "Yes", "no": "No", "offline": "The connection is interrupted. Please wait; the page reconnects by itself.", "needs_script": "This page needs JavaScript. Please switch it on and reload.", "unsent": "Your last click is not saved yet. It is sent as soon as the connection is back.", "paused": "The study is paused by a technical problem, and nothing new can be saved. This is not your fault, and no deadline is running. Please keep this page open.", "leave": "Stop taking part", "leave_question": "If you stop, you cannot come back by yourself. You keep the amount for showing up, and the rounds that you have played count as the instructions say.", "leave_yes": "Yes, stop now", "step_title": "Before we go on", "optional": "optional", "answer_missing": "Please answer this question.", "enter_number": "Please enter a number, without separators for thousands.", "enter_whole_number": "Please enter a whole number.", "at_least": "It must be at least $number.", "at_most": "It must be at most $number.", "too_long": "Please shorten this answer to $number characters.", "table_caption": "Points in one round", "table_you": "You choose $label", "table_other": "The other chooses $label", "table_own_points": "You: $points", "table_other_points": "Other: $points", "about": "about $chance", "program": "a computer program", "program_strategy": "a computer program that follows a fixed rule", "program_q": "a computer program that has learned how to choose by playing against another program, and no longer learns", "program_actr": "a computer program that imitates human memory and learns as it plays", "program_llm": "an AI language model that has been given the rules", "program_q_learning": "a computer program that learns by trial and error how to choose, and goes on learning as it plays", "program_person": "a computer program that imitates how people chose in studies of this kind", "rule_always": "It chooses $first in every round.", "rule_copy": "It chooses $first in the first round, and afterwards the option that its partner had in the round before.", "rule_trigger": "It chooses $first until either side has had $second in some round, and $second from then on.", "rule_alike": "It chooses $first in the first round and after a round in which both sides had the same option, and otherwise $second.", "rule_states": "It is always in one of $number states, and begins each match in state 1.", "rule_state": "In state $number it chooses $label.", "rule_mixed": "$first with a chance of $chance, and otherwise $second", "rule_move": "After $when it goes to state $number.", "rule_stay": "Otherwise it stays.", "rule_when_any": "any round", "rule_when_other": "partner: $other", "rule_when_both": "own: $own, partner: $other", "rule_round_with": "a round with ($outcomes)", "rule_start": "Start", "play_title": "The matches", "connecting": "Connecting\u2026", "lobby": "Please wait. The first match begins when the others are ready. You wait at most $longest_wait minutes.", "match": "Match $number", "round": "Round $number", "round_of": "Round $number of $fixed_length", "first_partner": "The first match begins.", "new_partner": "New match, new partner.", "same_partner": "A new match begins, with the same other player.", "next_match": "A new match begins.", "with_person": "You are paired with another participant.", "with_program": "You are paired with $program.", "with_stand_in": "The other player is away. For now a stand-in, a computer program that follows a fixed rule, chooses in their place.", "choose": "Which option do you choose?", "choose_button": "Choose $label", "sending": "Sending your choice\u2026", "chosen": "You chose $label. Waiting for the other player\u2026", "seconds_left": "Seconds left: $number", "reminder": "Please choose now. Your time is nearly up.", "result": "Round $number: your option was $own and the other''s was $other. You get $points points, the other gets $other_points.", "changed": "Your choice of $label was changed by chance.", "own_deadline": "Your time was up, so a fixed rule chose for you.", "own_stand_in": "A stand-in chose for you.", "other_deadline": "The other player''s time was up, so a fixed rule chose for them.", "other_stand_in": "A stand-in chose in the other player''s place.", "draw_continue": "Random draw: the match continues.", "draw_end": "Random draw: the match has ended.", "block_hidden": "You learn the random draws after round $number.", "block_continue": "Random draws: the match did not end in this block. Another block follows.", "block_end": "Random draws: the match ended with round $number. Later rounds do not count.", "fixed_end": "That was the last round. The match has ended.", "continue": "Continue", "waiting_group": "Please wait until the others have finished this match.", "away": "You count as away. Rounds that a stand-in plays for you meanwhile earn you nothing.", "back": "I am back", "match_points": "Points in this match", "total_points": "Points in all matches", "history": "This match so far", "history_empty": "No rounds yet.", "history_round": "Round", "history_own": "You", "history_other": "Other", "history_points": "Your points", "history_other_points": "Other''s points", "mark_changed": "you chose $label", "mark_deadline": "time was up", "mark_stand_in": "stand-in", "mark_unpaid": "does not count", "earlier": "Earlier matches", "earlier_empty": "There are no earlier matches yet.", "lobby_arrival": "Please wait until enough participants have arrived. If no group forms within $longest_wait minutes, the study ends for you and you receive the amount for showing up.", "lobby_part": "Please wait. Part $part begins when the others in your group are ready.", "part_name": "Part $part", "rematched": "A new match begins. The pairs have been drawn again.", "with_passive_role": "You make no choices in this match. Your place is taken by $program, and its points are yours.", "held": "Please wait a moment.", "watching": "You are watching. The next round follows by itself.", "bot_slow": "The program is slow to answer. If it gives no answer within $seconds seconds, the match goes on without its answer.", "reminder_step": "Your time is nearly up.", "outcome": "Round $number: your option was $own and the other''s was $other.", "points_unpaid": "This round earns you nothing.", "points_if": "That is $points points for you, if the round counts.", "points_practice": "That would be $points points for you. Practice is not paid.", "seen_as": "The other''s signal of your option was $label.", "mark_seen_as": "seen as $label", "part_points": "Points in this part", "payment_title": "Your payment", "thanks": "Thank you for taking part.", "out_declined": "You have chosen not to take part. Thank you for coming.", "out_failed_quiz": "You have used all attempts at the questions, so you cannot take part in the matches.", "out_removed": "The experimenter has ended your participation.", "out_no_group": "We are sorry: not enough other participants arrived in time to form a group.", "drawn_match": "Match $number was drawn for payment.", "draw_pending": "The match to be paid is drawn when your group has finished. Your payment will then be added here.", "pay_points": "Points from the matches", "pay_rate": "Value of one point", "pay_earned": "Value of your points", "pay_fee": "For showing up", "pay_rounding": "Rounding", "pay_total": "Your payment", "pay_seat": "Your seat or ID: $label", "completion": "Complete the study", "out_left": "You have chosen to stop. Thank you for taking part so far.", "drawn_match_of_part": "In part $part, match $number was drawn for payment.", "pay_pending": "Your payment can still change until your group has finished. This page keeps it up to date.", "pay_step_points": "Points from your answers", "pay_other_points": "Points from the other tasks", "consent_title": "Welcome", "consent": "You are invited to take part in a study of decision making. You will make a series of choices, earn points that are turned into money, and answer a few questions.\n\nYour choices and answers are stored and analysed without your name. Taking part is voluntary, and you may stop at any time. You receive $fee for showing up.", "consent_yes": "I agree to take part", "consent_no": "I do not want to take part", "questionnaire_title": "A few last questions", "questionnaire_intro": "The matches are over. You may leave any question blank.", "age": "How old are you?", "age_error": "Please enter your age as a whole number from 10 to 120, or leave it blank.", "gender": "What is your gender?", "gender_female": "Female", "gender_male": "Male", "gender_other": "Another", "gender_unstated": "I prefer not to say", "studies": "What is or was your field of study, if any?", "approach": "How did you decide between the two options?", "questions_title": "A few questions", "instructions_title": "Instructions", "choice_heading": "Your choice", "choice": "The study consists of matches, and each match consists of rounds. During a match you are paired with one other player. In every round, both of you choose $options, without seeing what the other is choosing. The two choices together decide the points of each of you, as the table shows.", "feedback": "After each round you see both players'' options and points.", "noise": "Each choice, yours and the other player''s, is changed into the opposite option with a chance of $noise, separately for each player and round. Points depend on the options as carried out. You are told when your own choice was changed. Of the other player you see only what was carried out, and the same holds for them.", "length_heading": "How long a match lasts", "length_random": "After every round, a random draw decides whether the match goes on. With a chance of $delta there is another round, and with a chance of $stop the match ends. These chances are the same after every round, however long the match has lasted and whatever anyone chose.", "length_block": "You play in blocks of $block_length rounds and learn the draws only after each block. If the match ended within the block, you are told in which round. Rounds up to and including that one count; later rounds of the block earn nothing. Otherwise another block follows.", "length_fixed": "Every match lasts exactly $fixed_length rounds.", "length_one": "Every match has exactly one round.", "length_in_advance": "The draws were made before the study.", "count": "You play $supergames matches.", "count_one": "You play one match.", "count_limited": "You play at most $supergames matches. No new match begins later than $time_limit minutes after the first one began, unless the experimenter adds time; a match that is under way is always played to its end.", "count_early": "The experimenter may end the study after an earlier match.", "partner_heading": "The other player", "partner_people": "The other player is another participant in this study. Neither of you learns who the other is.", "partner_bot": "The other player is not a person. It is $program.", "partner_list": "In some matches the other player is another participant in this study, and in others it is a computer program.", "partner_programs": "The other player is never a person, but always a computer program.", "partner_group": "You are in a group of $group_size players. Participants in it, including you: $people. Computer programs: $bots.", "partner_kinds": "Where the other player is not a person, it is one of these: $programs.", "partner_kind": "Where the other player is not a person, it is $program.", "partner_told": "In each match you are told which kind of player you are paired with.", "partner_chance": "You are not told whether you are paired with a participant or a program, except that you learn when a participant is away or out of time. For any one match, the chance that it is a program is $chance.", "partner_cycle": "You meet a program in $bots of every $cycle matches, in random order.", "partner_delay": "The programs wait a moment before they choose.", "bots_unpaid": "Where the other player is a program, nobody is paid for its points.", "bots_new": "A program starts each match afresh and knows nothing of earlier matches.", "bots_kept": "If you meet the same program again, it may remember its earlier matches.", "matching_random": "Before each match, the pairs are drawn again at random within a group of $group_size. You may therefore meet the same player more than once.", "matching_perfect_stranger": "Before each match, the pairs change within a group of $group_size. You never meet the same member of the group twice.", "matching_fixed": "Pairs are drawn once, within a group of $group_size. Whenever you play a member of your group, it is the same one.", "absence_heading": "If someone does not choose", "deadline": "You have $round_seconds seconds for each choice, and are reminded before the time is up. After that a fixed rule chooses for you. You count as away once the number of times you missed in a row reaches $missed. The result of a match closes by itself once others have waited $round_seconds seconds for you.", "stand_in_people": "If a participant is away or leaves, a stand-in takes their place: a computer program that follows a fixed rule. Whoever is away earns nothing for those rounds, and can take over again on returning.", "away_alone": "While you are away, your match stands still.", "stand_in_bots": "If a computer player gives no answer in time, a stand-in that follows a fixed rule chooses in its place.", "stand_in_told": "You are always told when a stand-in chose for the other player, or their time was up.", "payment_heading": "Your earnings", "payment_all": "You are paid for the points of all matches.", "payment_random": "At the end, one of the matches is drawn at random, each with the same chance. You are paid for the points of that match only.", "payment_rate": "100 points are worth $rate_100. In addition you receive $fee for showing up.", "payment_once": "That amount is paid once for the whole study, not for each part.", "payment_other_tasks": "Beside the matches, the study has other tasks. Any points from those are added, and are worth the same.", "payment_rounding": "Your total payment is rounded up to a multiple of $step.", "payment_floor": "Even if your points add up to less than zero, you keep the amount for showing up.", "part_title": "Instructions for part $part of $parts", "part_intro": "The study has $parts parts. All that follows holds for part $part alone, and \u201cmatches\u201d means the matches of this part. Each part has its own instructions, and what you earn in the parts is added up. The experimenter may end a part or the study early.", "part_practice": "This part is for practice. Its points are not paid.", "matching_random_people": "For each match with a participant, the pairs are drawn again at random within a group of $group_size. You may therefore meet the same participant more than once.", "matching_perfect_stranger_people": "For each match with a participant, the pairs change within a group of $group_size. You never meet the same participant twice.", "matching_fixed_people": "In all matches with a participant, it is the same one.", "step_deadline": "Where a countdown is shown for a question, the study goes on without your answer once the time is up.", "quiz_title": "Questions on the instructions", "quiz_intro": "Please answer all questions. You can begin once every answer is right.", "quiz_again": "Some answers are not right. They are marked below.", "quiz_attempts_left": "Attempts left: $number.", "quiz_wrong": "Not right yet. Please look at the instructions again.", "quiz_own": "In a round, your option is $own and the other player''s is $other. How many points do you get?", "quiz_other": "In a round, your option is $own and the other player''s is $other. How many points does the other player get?", "quiz_continue": "A match has lasted five rounds so far. What is the chance that it goes on after the fifth round?", "quiz_length": "How many rounds does a match have?", "quiz_block": "After a block you learn that the match ended in the block''s first round. Which rounds of that block count?", "quiz_block_first": "Only the first", "quiz_block_all": "All of them", "quiz_block_none": "None of them", "quiz_who": "Who is the other player?", "quiz_who_people": "A participant, unless I am told that a stand-in chooses", "quiz_who_bots": "Always a computer program", "quiz_who_told": "A participant or a program, and I am told which", "quiz_who_hidden": "A participant or a program, and I am not told which", "quiz_matching": "How are the pairs within your group formed from one match to the next?", "quiz_matching_random": "They are drawn again at random", "quiz_matching_perfect_stranger": "They change so that no pair meets twice", "quiz_matching_fixed": "They stay the same", "quiz_noise": "You see that the other player''s option was $other. Can you be sure that they chose $other?", "quiz_payment": "Which matches are you paid for?", "quiz_payment_all": "All of them", "quiz_payment_random": "One, drawn at random", "quiz_matching_people": "How are the pairs formed from one match with a participant to the next?", "quiz_payment_none": "None, as this part is for practice", "monitoring_heading": "What you learn about the other player''s option", "monitoring_choice": "The study consists of matches, and each match consists of rounds. During a match you are paired with one other player. In every round, both of you choose $options, without seeing what the other is choosing. Your option and a signal of the other''s option decide your points, as the table shows. The same table gives the other''s points, from their option and their signal of yours.", "monitoring_feedback": "After each round you see your own option, your signal and your points.", "monitoring_signal": "You never see the other player''s option, only a signal of it. With a chance of $signal_right the signal shows their option, and with a chance of $signal_wrong it shows the opposite. The other player gets such a signal of your option. Each signal is drawn separately, in every round.", "monitoring_public": "Both of you see both signals. So you also learn which signal the other player got of your option.", "monitoring_private": "Each of you sees only their own signal. You do not learn which signal the other player got of your option.", "monitoring_rules": "Any program, plan or stand-in sees no more than a participant in its place would, and takes the signal for the other''s option.", "monitoring_noise": "Each choice, yours and the other player''s, is changed into the opposite option with a chance of $noise, separately for each player and round. Points and signals depend on the options as carried out. You are told when your own choice was changed.", "monitoring_table_other": "Your signal is $label", "monitoring_outcome": "Round $number: your option was $own and your signal was $other.", "monitoring_result": "Round $number: your option was $own and your signal was $other. You get $points points.", "monitoring_history_other": "Your signal", "monitoring_quiz_own": "In a round, your option is $own and your signal is $other. How many points do you get?", "monitoring_quiz_other": "In a round, the other player''s option is $other and their signal is $own. How many points does the other player get?", "monitoring_quiz_noise": "Your signal is $other. Can you be sure that the other player chose $other?", "quiz_signal": "What is the chance that your signal shows the other player''s option?", "quiz_signal_seen": "Do you learn which signal the other player got of your option?", "partner_drawn": "Before the first match, one random draw is made for your group. With a chance of $bot_chance, computer programs play in all its matches. Otherwise participants play each other in all matches.", "partner_nothing": "", "partner_chance_passive": "If you make choices yourself, you are not told whether you are paired with a participant or a program, except that you learn when a participant is away or out of time. The chance that it is a program is then $chance.", "bots_paid": "Where programs play, half of the participants in your group, drawn once at random, make no choices. Each of them watches a program play against another participant, and gets the program''s points. Nobody gets them for rounds in which that participant is away or has left.", "quiz_passive": "Who gets the points of a program?", "quiz_passive_nobody": "Nobody", "quiz_passive_watcher": "A participant who watches it", "bot_info_heading": "How the programs choose", "bot_info_name": "Program $number", "bot_info_present": "How this program chooses", "delegation_heading": "Handing a match to a program", "delegation_intro": "Before each match you decide whether to choose yourself or to hand the match to a computer program. The program sees what you would see in that match, and the points are yours either way.", "delegation_binding": "If you hand a match over, the program makes its choices until the match ends, and you watch. Only if the program gives no answer in time do you choose yourself in that round.", "delegation_override": "If you hand a match over, the program proposes an option in every round. You confirm it by choosing that option, or overrule it by choosing the other.", "delegation_told": "A participant with whom you are paired has the same decision to make. Each of you is told whether the other has handed the match over, but not to which program.", "delegation_untold": "A participant with whom you are paired has the same decision to make. Neither of you is told what the other decided.", "delegation_question": "Who chooses for you in this match?", "delegation_self": "I choose myself", "delegation_program": "Program $letter", "delegation_is": "Program $letter is $program.", "delegation_chosen": "You have handed this match to program $letter.", "delegation_proposal": "Program $letter proposes $label for this round.", "delegation_failed": "The program gave no answer in time. Please choose yourself in this round.", "delegation_other_did": "The other player has handed this match to a program.", "delegation_other_did_not": "The other player has not handed this match to a program.", "delegation_who_people": "A participant, for whom a program may choose", "own_delegate": "Your program chose for you.", "mark_delegate": "program", "quiz_delegation": "You have handed a match to a program. Can you overrule one of its choices?", "quiz_delegation_told": "Is the other player told whether you have handed the match over?", "plans_heading": "Your plan", "plans_memory_one": "Before each match you state a plan: an option for the first round, and an option for each way in which the round before can have gone.", "plans_menu": "Before each match you pick one of these plans:", "plans_free": "Your plan does not bind you. You make every choice yourself, and after each round you see whether your plan would have chosen the same. The other player never sees your plan.", "plans_binding": "Your plan makes all your choices in that match, and you watch. You cannot change it until the match has ended. The points are yours. If you state no plan in time, you choose yourself. The other player never sees your plan.", "plans_others": "The same holds for a participant with whom you are paired.", "plans_ask": "What is your plan for this match?", "plans_first": "In the first round:", "plans_after": "After a round in which you had $own and the other had $other:", "plans_after_signal": "After a round in which you had $own and your signal was $other:", "plans_name": "Plan $number", "plans_kept": "In round $number your plan would have chosen $label, as you did.", "plans_left": "In round $number your plan would have chosen $label, and you did not.", "plans_left_in": "Rounds in which you left your plan: $rounds.", "own_plan": "Your plan chose for you.", "mark_plan": "plan", "quiz_plans": "You have stated a plan. Who makes your choices in that match?", "quiz_plans_self": "I do", "quiz_plans_plan": "My plan does", "advice_heading": "Advice", "advice_intro": "Before each of your choices, an adviser recommends an option. The adviser is $program. It sees what you have seen in the match so far. You are free to follow it or not, and only your own choice counts.", "advice_others": "A participant with whom you are paired has such an adviser too. Neither of you sees the other''s advice.", "advice_delegated": "There is no advice in a match that is handed to a program.", "advice_given": "Your adviser recommends $label for this round.", "advice_failed": "Your adviser gave no answer in time for this round.", "quiz_advice": "Your adviser recommends one option, and you choose the other. Which counts?", "quiz_advice_own": "The one that I chose", "quiz_advice_advised": "The one that was recommended", "chat_heading": "Messages", "chat_free_supergame": "Before each match, you and the other player can write to each other.", "chat_free_round": "Before each round, you and the other player can write to each other.", "chat_menu_supergame": "Before each match, you and the other player can each send one message from a list.", "chat_menu_round": "Before each round, you and the other player can each send one message from a list.", "chat_rules": "You have $seconds seconds for this. Messages bind nobody. No other participant sees them, but they are stored with your choices.", "chat_limits": "You can send up to $messages messages of up to $characters characters each time. Please write nothing by which you could be identified.", "chat_talking_bots": "A program that is the other player reads your messages and can write its own.", "chat_silent_bots": "A program that is the other player neither reads nor writes messages.", "chat_some_bots": "Some of the programs read your messages and can write their own. The others do neither.", "chat_service": "For this, your messages are sent to the service that runs the program.", "chat_unread": "Stand-ins, and programs or plans that choose for a participant or advise them, neither read nor write messages.", "chat_promise": "I will choose $label.", "chat_empty": "No messages yet.", "chat_own": "You: $message", "chat_other": "Other: $message", "chat_question": "Your message", "chat_send": "Send", "chat_done": "Finish writing", "chat_none": "Send no message", "chat_too_fast": "Please wait a moment before the next message.", "quiz_chat": "The other player writes that they will choose $label. Must they do so?", "belief_heading": "Your estimate", "belief_all": "With each of your choices we also ask for your estimate of the chance, from 0 to 100, that the other player''s option will turn out to be $asked_label.", "belief_first": "With your choice in the first round of each match we also ask for your estimate of the chance, from 0 to 100, that the other player''s option will turn out to be $asked_label.", "belief_rule": "Each estimate can win you a prize of $prize points. You have the best chance of the prize if you state what you really believe. You learn at the end how many points your estimates won.\n\nIn detail: your error is the distance between your estimate and 100 if the option is $asked_label, or between your estimate and 0 if it is not. The chance of the prize, in percent, is 100 \u2212 error \u00d7 error / 100. An error of 20 gives 96, an error of 80 gives 36. Only estimates from rounds that are paid can win.", "quiz_belief": "Which estimate gives you the best chance of the prize?", "quiz_belief_true": "The one I really believe", "quiz_belief_half": "Always 50", "quiz_belief_extreme": "Always 0 or 100", "belief_question": "Your estimate, from 0 to 100, of the chance that the other player''s option will be $asked_label:", "belief_missing": "Please first enter a whole number from 0 to 100, such as 70 for 70%.", "pay_belief_points": "Points from your estimates", "belief_stated": "Your estimate in round $number was $chance.", "partner_guess": "After each match we ask you to guess whether the other player was a participant or a program. Your guess does not affect your earnings.", "guess_question": "What do you think the other player in this match was?", "guess_person": "A participant", "guess_program": "A computer program", "guess_heading": "Your guess", "presence_heading": "Waiting for your group", "presence_rule": "While you wait for a group, you may use other tabs, but keep this one open. When a group can form, the title of this tab changes and we ask you to confirm that you are there. If you do not confirm within $confirm_seconds seconds, others can take your turn.", "presence_question": "Are you still there? Please confirm, so that you can join a group.", "presence_here": "I am here", "presence_title": "(!) Please come back", "presence_sound": "Play a sound when I am needed", "out_missed_call": "We are sorry: no group could be formed with you, as we did not get your confirmation in time.", "waiting_heading": "Pay for waiting", "waiting_rule": "For the time that you wait before your very first match you receive $waiting_pay a minute, for up to $longest_wait minutes. Parts of a minute are paid in proportion.", "lobby_arrival_paid": "Please wait until enough participants have arrived. You receive $waiting_pay a minute for waiting. If no group forms within $longest_wait minutes, the study ends for you and you receive that and the amount for showing up.", "pay_waiting": "For waiting", "attention_notice": "Please make your decisions yourself. We record how long you are away from this page, and any text that you paste into it. We cannot see what you do elsewhere.", "prolific_notice": "We store your Prolific ID apart from your answers, to pay you and so that nobody takes part twice.", "prolific_payment": "The amount for showing up is the study''s reward on Prolific. Anything above it follows as a bonus.", "prolific_code": "Please return to Prolific with the button below, or enter this completion code there: $code"}], "bots": {}, "warnings": [], "own_steps": {"bonus.py": {"bonus": "after_supergame"}}}');
INSERT INTO "pd_indefinite_event" VALUES(2,1,1,'{"kind": "status", "at": 1798891461.332, "subject": 1, "stage": "before"}');
INSERT INTO "pd_indefinite_event" VALUES(3,1,2,'{"kind": "status", "at": 1798891461.353, "subject": 2, "stage": "before"}');
INSERT INTO "pd_indefinite_event" VALUES(4,1,3,'{"kind": "answered", "at": 1798891461.393, "subject": 1, "step": "consent", "values": {"consent": "yes"}}');
INSERT INTO "pd_indefinite_event" VALUES(5,1,4,'{"kind": "answered", "at": 1798891461.403, "subject": 2, "step": "consent", "values": {"consent": "yes"}}');
INSERT INTO "pd_indefinite_event" VALUES(6,1,5,'{"kind": "answered", "at": 1798891461.414, "subject": 1, "step": "instructions", "part": 1}');
INSERT INTO "pd_indefinite_event" VALUES(7,1,6,'{"kind": "answered", "at": 1798891461.432, "subject": 2, "step": "instructions", "part": 1}');
INSERT INTO "pd_indefinite_event" VALUES(8,1,7,'{"kind": "answered", "at": 1798891461.441, "subject": 1, "step": "quiz", "part": 1, "values": {"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.5", "who": "people", "matching": "fixed", "payment": "all"}, "wrong": []}}');
INSERT INTO "pd_indefinite_event" VALUES(9,1,8,'{"kind": "status", "at": 1798891461.441, "subject": 1, "stage": "play"}');
INSERT INTO "pd_indefinite_event" VALUES(10,1,9,'{"kind": "answered", "at": 1798891461.46, "subject": 2, "step": "quiz", "part": 1, "values": {"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.5", "who": "people", "matching": "fixed", "payment": "all"}, "wrong": []}}');
INSERT INTO "pd_indefinite_event" VALUES(11,1,10,'{"kind": "status", "at": 1798891461.46, "subject": 2, "stage": "play"}');
INSERT INTO "pd_indefinite_event" VALUES(12,1,11,'{"kind": "start", "at": 1798891461.46, "group": 1, "subjects": [1, 2]}');
INSERT INTO "pd_indefinite_event" VALUES(13,1,12,'{"kind": "supergame", "at": 1798891461.46, "group": 1, "length": 2, "pairs": [[["1", "human", null], ["2", "human", null]]]}');
INSERT INTO "pd_indefinite_event" VALUES(14,1,13,'{"kind": "choice", "at": 1798891461.48, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 20}');
INSERT INTO "pd_indefinite_event" VALUES(15,1,14,'{"kind": "choice", "at": 1798891461.482, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 22}');
INSERT INTO "pd_indefinite_event" VALUES(16,1,15,'{"kind": "round", "at": 1798891461.482, "group": 1, "pair": 0, "actions": ["C", "D"], "points": [12.0, 50.0]}');
INSERT INTO "pd_indefinite_event" VALUES(17,1,16,'{"kind": "choice", "at": 1798891461.503, "group": 1, "pair": 0, "side": 0, "action": "D", "by": "player", "ms": 21}');
INSERT INTO "pd_indefinite_event" VALUES(18,1,17,'{"kind": "choice", "at": 1798891461.503, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 21}');
INSERT INTO "pd_indefinite_event" VALUES(19,1,18,'{"kind": "round", "at": 1798891461.503, "group": 1, "pair": 0, "actions": ["D", "D"], "points": [25.0, 25.0]}');
INSERT INTO "pd_indefinite_event" VALUES(20,1,19,'{"kind": "answered", "at": 1798891461.525, "subject": 1, "step": "bonus", "part": 1, "supergame": 1, "values": {"x": 7}}');
INSERT INTO "pd_indefinite_event" VALUES(21,1,20,'{"kind": "answered", "at": 1798891461.525, "subject": 2, "step": "bonus", "part": 1, "supergame": 1, "values": {"x": 1}}');
INSERT INTO "pd_indefinite_event" VALUES(22,1,21,'{"kind": "continue", "at": 1798891461.545, "subject": 1}');
INSERT INTO "pd_indefinite_event" VALUES(23,1,22,'{"kind": "continue", "at": 1798891461.545, "subject": 2}');
INSERT INTO "pd_indefinite_event" VALUES(24,1,23,'{"kind": "supergame", "at": 1798891461.545, "group": 1, "length": 2, "pairs": [[["1", "human", null], ["2", "human", null]]]}');
INSERT INTO "pd_indefinite_event" VALUES(25,1,24,'{"kind": "choice", "at": 1798891461.568, "group": 1, "pair": 0, "side": 0, "action": "C", "by": "player", "ms": 23}');
INSERT INTO "pd_indefinite_event" VALUES(26,1,25,'{"kind": "choice", "at": 1798891461.568, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 23}');
INSERT INTO "pd_indefinite_event" VALUES(27,1,26,'{"kind": "round", "at": 1798891461.568, "group": 1, "pair": 0, "actions": ["C", "D"], "points": [12.0, 50.0]}');
INSERT INTO "pd_indefinite_event" VALUES(28,1,27,'{"kind": "choice", "at": 1798891461.588, "group": 1, "pair": 0, "side": 0, "action": "D", "by": "player", "ms": 20}');
INSERT INTO "pd_indefinite_event" VALUES(29,1,28,'{"kind": "choice", "at": 1798891461.588, "group": 1, "pair": 0, "side": 1, "action": "D", "by": "player", "ms": 20}');
INSERT INTO "pd_indefinite_event" VALUES(30,1,29,'{"kind": "round", "at": 1798891461.588, "group": 1, "pair": 0, "actions": ["D", "D"], "points": [25.0, 25.0]}');
INSERT INTO "pd_indefinite_event" VALUES(31,1,30,'{"kind": "answered", "at": 1798891461.61, "subject": 1, "step": "bonus", "part": 1, "supergame": 2, "values": {"x": 6}}');
INSERT INTO "pd_indefinite_event" VALUES(32,1,31,'{"kind": "answered", "at": 1798891461.61, "subject": 2, "step": "bonus", "part": 1, "supergame": 2, "values": {"x": 3}}');
INSERT INTO "pd_indefinite_event" VALUES(33,1,32,'{"kind": "continue", "at": 1798891461.632, "subject": 1}');
INSERT INTO "pd_indefinite_event" VALUES(34,1,33,'{"kind": "last", "at": 1798891461.632, "group": 1}');
INSERT INTO "pd_indefinite_event" VALUES(35,1,34,'{"kind": "status", "at": 1798891461.632, "subject": 1, "stage": "after"}');
INSERT INTO "pd_indefinite_event" VALUES(36,1,35,'{"kind": "continue", "at": 1798891461.632, "subject": 2}');
INSERT INTO "pd_indefinite_event" VALUES(37,1,36,'{"kind": "status", "at": 1798891461.632, "subject": 2, "stage": "after"}');
INSERT INTO "pd_indefinite_event" VALUES(38,1,37,'{"kind": "answered", "at": 1798891461.665, "subject": 1, "step": "questionnaire", "values": {"age": 120, "gender": "unstated", "studies": "Some \"text\", <b>gr\u00f6\u00dftenteils</b>.", "approach": "Some \"text\", <b>gr\u00f6\u00dftenteils</b>."}}');
INSERT INTO "pd_indefinite_event" VALUES(39,1,38,'{"kind": "status", "at": 1798891461.665, "subject": 1, "stage": "done"}');
INSERT INTO "pd_indefinite_event" VALUES(40,1,39,'{"kind": "answered", "at": 1798891461.694, "subject": 2, "step": "questionnaire", "values": {"age": 120, "gender": "male", "studies": "Some \"text\", <b>gr\u00f6\u00dftenteils</b>.", "approach": "Some \"text\", <b>gr\u00f6\u00dftenteils</b>."}}');
INSERT INTO "pd_indefinite_event" VALUES(41,1,40,'{"kind": "status", "at": 1798891461.694, "subject": 2, "stage": "done"}');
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
INSERT INTO "pd_indefinite_player" VALUES(1,1,'406.6667',1,'',1,1,1,'[{"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.5", "who": "people", "matching": "fixed", "payment": "all"}, "wrong": []}]',120,'unstated','Some "text", <b>größtenteils</b>.','Some "text", <b>größtenteils</b>.','D5R40-group2',1,74.0,5.72,1,1,1,1);
INSERT INTO "pd_indefinite_player" VALUES(2,2,'483.3333',1,'',1,1,1,'[{"answers": {"points_alike": "40", "points_own": "12", "points_other": "50", "continue": "0.5", "who": "people", "matching": "fixed", "payment": "all"}, "wrong": []}]',120,'male','Some "text", <b>größtenteils</b>.','Some "text", <b>größtenteils</b>.','D5R40-group2',1,150.0,5.95,1,1,2,1);
CREATE TABLE pd_indefinite_subsession (
	id INTEGER NOT NULL, 
	round_number INTEGER, 
	seed VARCHAR(10000), 
	session_id INTEGER, 
	PRIMARY KEY (id), 
	FOREIGN KEY(session_id) REFERENCES otree_session (id) ON DELETE CASCADE
);
INSERT INTO "pd_indefinite_subsession" VALUES(1,1,'1',1);
CREATE TABLE pdlab_ended_login (
	id INTEGER NOT NULL, 
	login_id VARCHAR(64) NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE pdlab_prolific_bonus (
	id INTEGER NOT NULL, 
	submission_id INTEGER NOT NULL, 
	list_number INTEGER NOT NULL, 
	cents INTEGER NOT NULL, 
	listed_at FLOAT NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(submission_id) REFERENCES pdlab_prolific_submission (id) ON DELETE CASCADE
);
CREATE TABLE pdlab_prolific_submission (
	id INTEGER NOT NULL, 
	participant_id INTEGER NOT NULL, 
	prolific_pid VARCHAR(64) NOT NULL, 
	study_id VARCHAR(64) NOT NULL, 
	submission_id VARCHAR(64) NOT NULL, 
	PRIMARY KEY (id), 
	UNIQUE (participant_id), 
	FOREIGN KEY(participant_id) REFERENCES otree_participant (id) ON DELETE CASCADE
);
CREATE INDEX ix_otree_session_archived ON otree_session (archived);
CREATE INDEX ix_otree_session__anonymous_code ON otree_session (_anonymous_code);
CREATE UNIQUE INDEX ix_otree_session_code ON otree_session (code);
CREATE UNIQUE INDEX ix_otree_participant_code ON otree_participant (code);
CREATE INDEX ix_otree_participant__index_in_pages ON otree_participant (_index_in_pages);
CREATE INDEX ix_otree_participant_visited ON otree_participant (visited);
CREATE INDEX ix_pd_indefinite_subsession_round_number ON pd_indefinite_subsession (round_number);
CREATE INDEX ix_pd_indefinite_group_id_in_subsession ON pd_indefinite_group (id_in_subsession);
CREATE INDEX ix_pd_indefinite_group_round_number ON pd_indefinite_group (round_number);
CREATE INDEX ix_pdlab_prolific_submission_prolific_pid ON pdlab_prolific_submission (prolific_pid);
CREATE INDEX ix_pd_indefinite_player_round_number ON pd_indefinite_player (round_number);
CREATE INDEX ix_pd_indefinite_player_id_in_group ON pd_indefinite_player (id_in_group);
COMMIT;

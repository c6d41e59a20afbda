-- PostgreSQL's catalog and functions, in the engine's SQL. A statement may use only the statements before it and the
-- tables pg_base_*, which PostgresCatalog builds. Lookups use a map, because a correlated subquery in a macro would
-- capture the column names in its arguments.

-- Session

CREATE VIEW pg_settings AS
SELECT name, setting, NULL::VARCHAR AS unit, '' AS category, '' AS short_desc, 'user' AS context, 'string' AS vartype,
  'default' AS source, setting AS boot_val, setting AS reset_val FROM pg_base_settings;
-- PostgresCatalog replaces the placeholder with a map literal, because a table function's argument cannot hold a subquery.
CREATE MACRO find_setting(n) AS (SETTINGS_PLACEHOLDER)[lower(n)];
CREATE MACRO current_setting(n) AS coalesce(find_setting(n), error('unrecognized configuration parameter "' || n || '"')),
  (n, missing_ok) AS find_setting(n);
CREATE MACRO set_config(n, v, is_local) AS
  CASE WHEN n IN ('jit', 'search_path') THEN v::VARCHAR ELSE error('set_config cannot change "' || n || '"; use SET') END;
CREATE MACRO version() AS 'PostgreSQL ' || find_setting('server_version') || ' (Freshet)';
CREATE MACRO current_database() AS 'freshet';
CREATE MACRO current_catalog() AS 'freshet';
CREATE MACRO current_schema() AS 'public';
CREATE MACRO current_schemas(implicit) AS CASE WHEN implicit THEN ['pg_catalog', 'public'] ELSE ['public'] END;
CREATE MACRO current_user() AS find_setting('session_authorization');
CREATE MACRO session_user() AS current_user();
CREATE MACRO current_role() AS current_user();
CREATE MACRO pg_backend_pid() AS find_setting('freshet.backend_pid')::INTEGER;
CREATE MACRO pg_is_in_recovery() AS false;
CREATE MACRO pg_encoding_to_char(encoding) AS 'UTF8';
CREATE MACRO pg_get_userbyid(role) AS 'freshet';

-- The catalog lists only what the user may read.
CREATE MACRO is_read_privilege(privilege) AS regexp_matches(privilege, '(?i)select|usage|connect');
CREATE MACRO has_table_privilege(t, p) AS is_read_privilege(p), (u, t, p) AS is_read_privilege(p);
CREATE MACRO has_any_column_privilege(t, p) AS is_read_privilege(p), (u, t, p) AS is_read_privilege(p);
CREATE MACRO has_column_privilege(t, c, p) AS is_read_privilege(p), (u, t, c, p) AS is_read_privilege(p);
CREATE MACRO has_schema_privilege(s, p) AS is_read_privilege(p), (u, s, p) AS is_read_privilege(p);
CREATE MACRO has_database_privilege(d, p) AS is_read_privilege(p), (u, d, p) AS is_read_privilege(p);

-- Text, arrays and time

CREATE MACRO quote_ident(s) AS CASE
  WHEN regexp_full_match(s, '[a-z_][a-z0-9_]*')
    AND NOT list_contains((SELECT list(keyword_name) FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'), s) THEN s
  ELSE '"' || replace(s, '"', '""') || '"' END;
CREATE MACRO quote_literal(s) AS '''' || replace(s::VARCHAR, '''', '''''') || '''';
CREATE MACRO format_argument(pattern, i, v) AS CASE regexp_extract_all(replace(pattern, '%%', ''), '%[sIL]')[i]
  WHEN '%I' THEN quote_ident(v::VARCHAR) WHEN '%L' THEN coalesce(quote_literal(v), 'NULL') ELSE coalesce(v::VARCHAR, '') END;
CREATE MACRO to_printf_pattern(pattern) AS regexp_replace(pattern, '(^|[^%])%[IL]', '\1%s', 'g');
CREATE MACRO percent_format(p, a) AS printf(to_printf_pattern(p), format_argument(p, 1, a)),
  (p, a, b) AS printf(to_printf_pattern(p), format_argument(p, 1, a), format_argument(p, 2, b)),
  (p, a, b, c) AS printf(to_printf_pattern(p), format_argument(p, 1, a), format_argument(p, 2, b), format_argument(p, 3, c));
CREATE MACRO parse_ident(s) AS list_transform(regexp_extract_all(s, '"(?:[^"]|"")*"|[^."\s]+'),
  lambda part: CASE WHEN part LIKE '"%' THEN replace(part[2:-2], '""', '"') ELSE lower(part) END);
CREATE MACRO btrim(s) AS trim(s), (s, characters) AS trim(s, characters);
CREATE MACRO array_lower(a, dimension) AS CASE WHEN len(a) > 0 THEN 1 END;
CREATE MACRO array_upper(a, dimension) AS nullif(len(a), 0)::INTEGER;
CREATE MACRO _pg_expandarray(a) AS unnest(list_transform(a, lambda element, i: {x: element, n: i}));
CREATE MACRO date_bin(stride, source, origin) AS time_bucket(stride::INTERVAL, source, cast_to_type(origin, source));
CREATE MACRO format_time_field(t, field) AS CASE field
  WHEN 'YYYY' THEN lpad(strftime(t, '%Y'), 4, '0') WHEN 'YY' THEN strftime(t, '%y') WHEN 'IYYY' THEN strftime(t, '%G')
  WHEN 'MM' THEN strftime(t, '%m') WHEN 'DD' THEN strftime(t, '%d') WHEN 'DDD' THEN strftime(t, '%j')
  WHEN 'HH24' THEN strftime(t, '%H') WHEN 'HH12' THEN strftime(t, '%I') WHEN 'HH' THEN strftime(t, '%I')
  WHEN 'MI' THEN strftime(t, '%M') WHEN 'SS' THEN strftime(t, '%S') WHEN 'MS' THEN strftime(t, '%g')
  WHEN 'US' THEN strftime(t, '%f') WHEN 'IW' THEN strftime(t, '%V') WHEN 'ID' THEN strftime(t, '%u')
  WHEN 'WW' THEN lpad(((dayofyear(t) + 6) // 7)::VARCHAR, 2, '0') WHEN 'W' THEN ((day(t) + 6) // 7)::VARCHAR
  WHEN 'Q' THEN quarter(t)::VARCHAR WHEN 'D' THEN (dayofweek(t) + 1)::VARCHAR
  WHEN 'MONTH' THEN rpad(strftime(t, '%B'), 9, ' ') WHEN 'MON' THEN strftime(t, '%b')
  WHEN 'DAY' THEN rpad(strftime(t, '%A'), 9, ' ') WHEN 'DY' THEN strftime(t, '%a')
  WHEN 'AM' THEN strftime(t, '%p') WHEN 'PM' THEN strftime(t, '%p') WHEN 'OF' THEN strftime(t, '%z')
  ELSE error('to_char does not support the pattern ' || field) END;
CREATE MACRO match_letter_case(s, field) AS
  CASE field WHEN upper(field) THEN upper(s) WHEN lower(field) THEN lower(s) ELSE s END;
CREATE MACRO to_char(t, pattern) AS CASE WHEN t IS NOT NULL THEN list_reduce(list_transform(
  regexp_extract_all(pattern, '(?is)"[^"]*"|(?:FM)?(?:HH24|HH12|HH|MONTH|MON|MM|MI|MS|DAY|DDD|DD|DY|D|IYYY|IW|ID|YYYY|YYY|YY|Y'
    || '|SSSS|SS|US|AM|PM|WW|W|Q|OF|TZH|TZM|TZ|TH|TM|FF\d|CC|RM|BC|AD|J|I)|.'),
  lambda part: CASE
    WHEN part LIKE '"%' THEN part[2:-2]
    WHEN len(part) = 1 AND upper(part) NOT IN ('D', 'W', 'Q', 'Y', 'J', 'I') THEN part
    WHEN part ILIKE 'FM%'
      THEN regexp_replace(rtrim(match_letter_case(format_time_field(t, upper(part[3:])), part[3:])), '^0+(.)', '\1')
    ELSE match_letter_case(format_time_field(t, upper(part)), part) END), lambda joined, part: joined || part, '') END;

-- pg_catalog

CREATE VIEW pg_namespace AS
SELECT oid::BIGINT AS oid, nspname, 10::BIGINT AS nspowner, NULL::VARCHAR[] AS nspacl
FROM (VALUES (11, 'pg_catalog'), (2200, 'public'), (13000, 'information_schema'), (13001, 'system')) AS v(oid, nspname);
CREATE VIEW pg_database AS
SELECT 5::BIGINT AS oid, 'freshet' AS datname, 10::BIGINT AS datdba, 6 AS encoding, 'c' AS datlocprovider, false AS datistemplate,
  true AS datallowconn, -1 AS datconnlimit, 1663::BIGINT AS dattablespace, 'C' AS datcollate, 'C' AS datctype,
  NULL::VARCHAR AS daticulocale, NULL::VARCHAR[] AS datacl;
CREATE VIEW pg_roles AS
SELECT 10::BIGINT AS oid, 'freshet' AS rolname, false AS rolsuper, true AS rolinherit, false AS rolcreaterole, false AS rolcreatedb,
  false AS rolcanlogin, false AS rolreplication, false AS rolbypassrls, -1 AS rolconnlimit, NULL::TIMESTAMPTZ AS rolvaliduntil;
CREATE VIEW pg_user AS SELECT rolname AS usename, oid AS usesysid, rolcreatedb AS usecreatedb, rolsuper AS usesuper FROM pg_roles;
CREATE VIEW pg_get_keywords AS SELECT keyword_name AS word, upper(keyword_category[1]) AS catcode FROM duckdb_keywords();
CREATE VIEW pg_am AS SELECT 2::BIGINT AS oid, 'parquet' AS amname, 't' AS amtype;
CREATE VIEW pg_tablespace AS SELECT 1663::BIGINT AS oid, 'pg_default' AS spcname, 10::BIGINT AS spcowner, NULL::VARCHAR[] AS spcacl;
CREATE VIEW pg_type AS
SELECT oid, name AS typname, 11::BIGINT AS typnamespace, 10::BIGINT AS typowner, length AS typlen, length IN (1, 2, 4, 8) AS typbyval,
  'b' AS typtype, category AS typcategory, false AS typispreferred, true AS typisdefined, ',' AS typdelim, 0::BIGINT AS typrelid,
  element AS typelem, array_oid AS typarray, if(element = 0, name || 'in', 'array_in') AS typinput,
  if(element = 0, name || 'recv', 'array_recv') AS typreceive, false AS typnotnull, 0::BIGINT AS typbasetype, -1 AS typtypmod,
  0 AS typndims, 0::BIGINT AS typcollation, NULL::VARCHAR AS typdefault, 'p' AS typstorage, NULL::VARCHAR[] AS typacl
FROM pg_base_types;
CREATE VIEW pg_class AS
SELECT r.oid, name AS relname, n.oid AS relnamespace, 0::BIGINT AS reltype, 0::BIGINT AS reloftype, 10::BIGINT AS relowner,
  if(kind = 'r', 2, 0)::BIGINT AS relam, r.oid AS relfilenode, 0::BIGINT AS reltablespace, 0 AS relpages, -1::FLOAT AS reltuples,
  0::BIGINT AS reltoastrelid, false AS relhasindex, false AS relisshared, 'p' AS relpersistence, kind AS relkind,
  column_count AS relnatts, 0::SMALLINT AS relchecks, false AS relhasrules, false AS relhastriggers, false AS relhassubclass,
  false AS relrowsecurity, false AS relforcerowsecurity, true AS relispopulated, 'd' AS relreplident, false AS relispartition,
  NULL::VARCHAR[] AS relacl, NULL::VARCHAR[] AS reloptions, NULL::VARCHAR AS relpartbound
FROM pg_base_relations r JOIN pg_namespace n ON n.nspname = r.schema_name;
CREATE VIEW pg_attribute AS
SELECT relation AS attrelid, name AS attname, type_oid AS atttypid, -1 AS attstattarget, length AS attlen, ordinal AS attnum,
  is_array::INTEGER AS attndims, modifier AS atttypmod, 'p' AS attstorage, '' AS attcompression, false AS attnotnull,
  false AS atthasdef, '' AS attidentity, '' AS attgenerated, false AS attisdropped, true AS attislocal, 0 AS attinhcount,
  0::BIGINT AS attcollation, NULL::VARCHAR[] AS attacl, NULL::VARCHAR[] AS attoptions, NULL::VARCHAR[] AS attfdwoptions
FROM pg_base_columns;
CREATE VIEW pg_description AS
SELECT oid AS objoid, 1259::BIGINT AS classoid, 0 AS objsubid, description FROM pg_base_relations WHERE description IS NOT NULL
UNION ALL SELECT relation, 1259, ordinal, description FROM pg_base_columns WHERE description IS NOT NULL;
CREATE VIEW pg_tables AS
SELECT schema_name AS schemaname, name AS tablename, 'freshet' AS tableowner, NULL::VARCHAR AS tablespace, false AS hasindexes,
  false AS hasrules, false AS hastriggers, false AS rowsecurity FROM pg_base_relations WHERE kind = 'r';
CREATE VIEW pg_views AS
SELECT schema_name AS schemaname, name AS viewname, 'freshet' AS viewowner, NULL::VARCHAR AS definition
FROM pg_base_relations WHERE kind = 'v';
CREATE VIEW pg_stat_user_tables AS
SELECT oid AS relid, schema_name AS schemaname, name AS relname, NULL::BIGINT AS n_live_tup FROM pg_base_relations WHERE kind = 'r';

-- Kinds of objects that a warehouse does not have.
CREATE TABLE pg_attrdef (oid BIGINT, adrelid BIGINT, adnum SMALLINT, adbin VARCHAR);
CREATE TABLE pg_auth_members (roleid BIGINT, member BIGINT, grantor BIGINT, admin_option BOOLEAN);
CREATE TABLE pg_collation (oid BIGINT, collname VARCHAR, collnamespace BIGINT);
CREATE TABLE pg_constraint (oid BIGINT, conname VARCHAR, connamespace BIGINT, contype VARCHAR, condeferrable BOOLEAN,
  condeferred BOOLEAN, convalidated BOOLEAN, conrelid BIGINT, contypid BIGINT, conindid BIGINT, conparentid BIGINT, confrelid BIGINT,
  confupdtype VARCHAR, confdeltype VARCHAR, confmatchtype VARCHAR, connoinherit BOOLEAN, conkey SMALLINT[], confkey SMALLINT[],
  conbin VARCHAR);
CREATE TABLE pg_depend (classid BIGINT, objid BIGINT, objsubid INTEGER, refclassid BIGINT, refobjid BIGINT, refobjsubid INTEGER,
  deptype VARCHAR);
CREATE TABLE pg_enum (oid BIGINT, enumtypid BIGINT, enumsortorder FLOAT, enumlabel VARCHAR);
CREATE TABLE pg_extension (oid BIGINT, extname VARCHAR, extnamespace BIGINT, extversion VARCHAR);
CREATE TABLE pg_index (indexrelid BIGINT, indrelid BIGINT, indnatts SMALLINT, indnkeyatts SMALLINT, indisunique BOOLEAN,
  indnullsnotdistinct BOOLEAN, indisprimary BOOLEAN, indisexclusion BOOLEAN, indisclustered BOOLEAN, indisvalid BOOLEAN,
  indisreplident BOOLEAN, indkey SMALLINT[], indclass BIGINT[], indoption SMALLINT[], indexprs VARCHAR, indpred VARCHAR);
CREATE TABLE pg_indexes (schemaname VARCHAR, tablename VARCHAR, indexname VARCHAR, tablespace VARCHAR, indexdef VARCHAR);
CREATE TABLE pg_inherits (inhrelid BIGINT, inhparent BIGINT, inhseqno INTEGER, inhdetachpending BOOLEAN);
CREATE TABLE pg_matviews (schemaname VARCHAR, matviewname VARCHAR, matviewowner VARCHAR, definition VARCHAR);
CREATE TABLE pg_policy (oid BIGINT, polname VARCHAR, polrelid BIGINT, polcmd VARCHAR, polpermissive BOOLEAN, polroles BIGINT[],
  polqual VARCHAR, polwithcheck VARCHAR);
CREATE TABLE pg_proc (oid BIGINT, proname VARCHAR, pronamespace BIGINT, proowner BIGINT, prolang BIGINT, prokind VARCHAR,
  proretset BOOLEAN, prorettype BIGINT, proargtypes BIGINT[], proallargtypes BIGINT[], proargmodes VARCHAR[], proargnames VARCHAR[]);
CREATE TABLE pg_publication (oid BIGINT, pubname VARCHAR, puballtables BOOLEAN);
CREATE TABLE pg_publication_namespace (oid BIGINT, pnpubid BIGINT, pnnspid BIGINT);
CREATE TABLE pg_publication_rel (oid BIGINT, prpubid BIGINT, prrelid BIGINT, prqual VARCHAR, prattrs SMALLINT[]);
CREATE TABLE pg_range (rngtypid BIGINT, rngsubtype BIGINT, rngmultitypid BIGINT);
CREATE TABLE pg_sequence (seqrelid BIGINT, seqtypid BIGINT, seqstart BIGINT, seqincrement BIGINT, seqmax BIGINT, seqmin BIGINT,
  seqcache BIGINT, seqcycle BOOLEAN);
CREATE TABLE pg_shdescription (objoid BIGINT, classoid BIGINT, description VARCHAR);
CREATE TABLE pg_statistic_ext (oid BIGINT, stxrelid BIGINT, stxname VARCHAR, stxnamespace BIGINT, stxstattarget INTEGER,
  stxkind VARCHAR[]);
CREATE TABLE pg_trigger (oid BIGINT, tgrelid BIGINT, tgname VARCHAR, tgenabled VARCHAR, tgisinternal BOOLEAN);
CREATE MACRO pg_get_expr(expression, relation) AS NULL::VARCHAR, (expression, relation, pretty) AS NULL::VARCHAR;
CREATE MACRO pg_get_constraintdef(id) AS NULL::VARCHAR, (id, pretty) AS NULL::VARCHAR;
CREATE MACRO pg_get_indexdef(id) AS NULL::VARCHAR, (id, ordinal, pretty) AS NULL::VARCHAR;
CREATE MACRO pg_get_viewdef(id) AS NULL::VARCHAR, (id, pretty) AS NULL::VARCHAR;
CREATE MACRO pg_get_partkeydef(id) AS NULL::VARCHAR;
CREATE MACRO pg_get_serial_sequence(t, c) AS NULL::VARCHAR;
CREATE MACRO pg_get_statisticsobjdef_columns(id) AS NULL::VARCHAR;
CREATE MACRO pg_relation_is_publishable(id) AS false;
CREATE MACRO shobj_description(id, catalog_name) AS NULL::VARCHAR;
CREATE MACRO pg_table_size(id) AS NULL::BIGINT;
CREATE MACRO pg_relation_size(id) AS NULL::BIGINT;
CREATE MACRO pg_total_relation_size(id) AS NULL::BIGINT;
CREATE MACRO pg_get_function_result(id) AS NULL::VARCHAR;
CREATE MACRO pg_get_function_arguments(id) AS NULL::VARCHAR;

-- Lookups. A cast to regclass, regtype or regnamespace turns a name into an id, and an id into a name.
CREATE MACRO pg_table_is_visible(id) AS list_contains((SELECT list(oid) FROM pg_base_relations WHERE schema_name = 'public'), id);
CREATE MACRO pg_type_is_visible(id) AS true;
CREATE MACRO pg_function_is_visible(id) AS true;
CREATE MACRO obj_description(id) AS (SELECT map(list(oid), list(description)) FROM pg_base_relations)[id::BIGINT],
  (id, catalog_name) AS (SELECT map(list(oid), list(description)) FROM pg_base_relations)[id::BIGINT];
CREATE MACRO col_description(id, number) AS
  (SELECT map(list(relation || '.' || ordinal), list(description)) FROM pg_base_columns)[id || '.' || number];
CREATE MACRO format_type(id, type_modifier) AS CASE WHEN id IN (1700, 1231) AND type_modifier >= 4
  THEN format('numeric({},{}){}', (type_modifier - 4) >> 16, (type_modifier - 4) & 65535, if(id = 1231, '[]', ''))
  ELSE (SELECT map(list(oid), list(sql_name)) FROM pg_base_types)[id::BIGINT] END;
CREATE MACRO to_regclass(n) AS (SELECT map(list(name), list(oid)) FROM (
    SELECT if(schema_name = 'public', '', schema_name || '.') || name AS name, oid FROM pg_base_relations
    UNION ALL VALUES ('pg_class', 1259), ('pg_type', 1247), ('pg_proc', 1255), ('pg_namespace', 2615), ('pg_constraint', 2606)
  ))[regexp_replace(replace(n, '"', ''), '^(public|pg_catalog)\.', '')];
CREATE MACRO regclass(n VARCHAR) AS CASE WHEN n IS NOT NULL
    THEN coalesce(try_cast(n AS BIGINT), to_regclass(n), error('relation "' || n || '" does not exist')) END,
  (id BIGINT) AS (SELECT map(list(oid), list(name)) FROM pg_base_relations)[id];
CREATE MACRO to_regtype(n) AS (SELECT map(list(name), list(oid)) FROM (
  SELECT name, oid FROM pg_base_types UNION SELECT sql_name, oid FROM pg_base_types))[replace(n, 'pg_catalog.', '')];
CREATE MACRO regtype(n VARCHAR) AS to_regtype(n), (id BIGINT) AS format_type(id, NULL);
CREATE MACRO regnamespace(n VARCHAR) AS (SELECT map(list(nspname), list(oid)) FROM pg_namespace)[n],
  (id BIGINT) AS (SELECT map(list(oid), list(nspname)) FROM pg_namespace)[id];
CREATE MACRO regproc(n) AS replace(n::VARCHAR, 'pg_catalog.', '');

CREATE VIEW pg_asyncpg_types AS
SELECT oid, 'pg_catalog' AS ns, name, 'b' AS kind, NULL::BIGINT AS basetype, element AS elemtype, ',' AS elemdelim,
  NULL::BIGINT AS range_subtype, NULL::VARCHAR[] AS attrtypoids, NULL::VARCHAR[] AS attrnames, 0 AS depth,
  NULL::VARCHAR AS basetype_name, format_type(element, NULL) AS elemtype_name, NULL::VARCHAR AS range_subtype_name
FROM pg_base_types;

-- information_schema

CREATE VIEW information_schema_schemata AS
SELECT 'freshet' AS catalog_name, nspname AS schema_name, 'freshet' AS schema_owner FROM pg_namespace;
CREATE VIEW information_schema_tables AS
SELECT 'freshet' AS table_catalog, schema_name AS table_schema, name AS table_name, if(kind = 'r', 'BASE TABLE', 'VIEW') AS table_type,
  'NO' AS is_insertable_into, 'NO' AS is_typed FROM pg_base_relations;
CREATE VIEW information_schema_views AS
SELECT 'freshet' AS table_catalog, schemaname AS table_schema, viewname AS table_name, definition AS view_definition,
  'NO' AS is_updatable FROM pg_views;
CREATE VIEW information_schema_columns AS
SELECT 'freshet' AS table_catalog, r.schema_name AS table_schema, r.name AS table_name, c.name AS column_name,
  c.ordinal::INTEGER AS ordinal_position, NULL::VARCHAR AS column_default, 'YES' AS is_nullable,
  if(c.is_array, 'ARRAY', t.sql_name) AS data_type, NULL::INTEGER AS character_maximum_length, NULL::INTEGER AS character_octet_length,
  CASE t.name WHEN 'int2' THEN 16 WHEN 'int4' THEN 32 WHEN 'int8' THEN 64 WHEN 'float4' THEN 24 WHEN 'float8' THEN 53
    WHEN 'numeric' THEN (nullif(c.modifier, -1) - 4) >> 16 END AS numeric_precision,
  CASE WHEN t.name = 'numeric' THEN 10 WHEN t.category = 'N' THEN 2 END AS numeric_precision_radix,
  CASE WHEN t.name = 'numeric' THEN (nullif(c.modifier, -1) - 4) & 65535 WHEN t.name LIKE 'int_' THEN 0 END AS numeric_scale,
  CASE WHEN t.name = 'date' THEN 0 WHEN t.category IN ('D', 'T') THEN 6 END AS datetime_precision, NULL::VARCHAR AS collation_name,
  NULL::VARCHAR AS domain_name, 'freshet' AS udt_catalog, 'pg_catalog' AS udt_schema, t.name AS udt_name, 'NO' AS is_identity,
  'NEVER' AS is_generated, NULL::VARCHAR AS generation_expression, 'NO' AS is_updatable
FROM pg_base_columns c JOIN pg_base_relations r ON r.oid = c.relation JOIN pg_base_types t ON t.oid = c.type_oid;
CREATE TABLE information_schema_table_constraints (constraint_catalog VARCHAR, constraint_schema VARCHAR, constraint_name VARCHAR,
  table_catalog VARCHAR, table_schema VARCHAR, table_name VARCHAR, constraint_type VARCHAR);
CREATE TABLE information_schema_key_column_usage (constraint_catalog VARCHAR, constraint_schema VARCHAR, constraint_name VARCHAR,
  table_catalog VARCHAR, table_schema VARCHAR, table_name VARCHAR, column_name VARCHAR, ordinal_position INTEGER,
  position_in_unique_constraint INTEGER);
CREATE TABLE information_schema_referential_constraints (constraint_catalog VARCHAR, constraint_schema VARCHAR,
  constraint_name VARCHAR, unique_constraint_catalog VARCHAR, unique_constraint_schema VARCHAR, unique_constraint_name VARCHAR,
  update_rule VARCHAR, delete_rule VARCHAR);
CREATE TABLE information_schema_routines (specific_name VARCHAR, routine_catalog VARCHAR, routine_schema VARCHAR,
  routine_name VARCHAR, routine_type VARCHAR, data_type VARCHAR);

package dev.observer.internal.postgres;

import dev.observer.internal.dialect.TargetTable;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.postgres.value.RowTextParser;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.sql.SqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;

/** Reads what a replica must know of its target's tables. A column's type is named after its output function, unless it is a range. */
final class PostgresTargetCatalog {
    private static final String COLUMNS = """
            ARRAY(SELECT attname FROM unnest(%2$s) WITH ORDINALITY k(number, place)
                JOIN pg_attribute ON attrelid = %1$s AND attnum = number ORDER BY place)::text""";

    /** The tables in an array of names, and all their partitions. */
    private static final String TREE = """
            WITH RECURSIVE tree(relid) AS (
                SELECT to_regclass(wanted)::oid FROM unnest(?::text[]) wanted
                UNION ALL SELECT inhrelid FROM tree JOIN pg_inherits ON inhparent = relid
                    JOIN pg_class c ON c.oid = inhrelid AND relispartition)
            """;

    // It walks from each column's type through domains and arrays to the type of the elements.
    // A cast to a length would cut off a value that the column refuses.
    private static final String FIELDS = """
            WITH RECURSIVE walk(attnum, type, modifier, arrays, whole) AS (
                SELECT attnum, atttypid, atttypmod, '' COLLATE "C", NULL::oid FROM pg_attribute
                WHERE attrelid = ?::regclass AND attnum > 0 AND NOT attisdropped
                UNION ALL SELECT attnum, CASE typtype WHEN 'd' THEN typbasetype ELSE typelem END, greatest(modifier, typtypmod),
                    CASE typtype WHEN 'd' THEN arrays ELSE '[' || typdelim::text || ']' || arrays END,
                    coalesce(whole, CASE WHEN typtype <> 'd' THEN type END)
                FROM walk JOIN pg_type t ON t.oid = type WHERE typtype = 'd' OR typoutput = 'array_out'::regproc)
            SELECT attname, CASE WHEN e.typtype IN ('r', 'm') THEN e.typname::text
                                 ELSE regexp_replace(e.typoutput::text, '_?out$', '') END || arrays,
                format_type(coalesce(whole, type), CASE WHEN e.typname IN ('varchar', 'varbit', 'bit')
                    OR (e.typname = 'bpchar' AND whole IS NULL) OR arrays LIKE '%][%' THEN -1 ELSE modifier END),
                greatest(modifier, 4) - 4, NOT (attnotnull OR t.typnotnull),
                CASE WHEN attgenerated <> '' THEN 'BY_DATABASE' WHEN attidentity = 'a' THEN 'AT_INSERT' ELSE 'BY_WRITER' END
            FROM walk JOIN pg_attribute USING (attnum) JOIN pg_type t ON t.oid = atttypid JOIN pg_type e ON e.oid = type
            WHERE attrelid = ?::regclass AND e.typtype <> 'd' AND e.typoutput <> 'array_out'::regproc ORDER BY attnum""";

    private PostgresTargetCatalog() {}

    static TargetTable describe(Connection connection, TableName table, String version) throws SQLException {
        String name = quote(table);
        List<TargetTable.Field> fields = new Fragment(FIELDS, List.of(name, name))
                .query(
                        connection,
                        row -> new TargetTable.Field(
                                row.getString(1),
                                row.getString(2),
                                "CAST(? AS " + row.getString(3) + ")",
                                row.getInt(4),
                                row.getBoolean(5),
                                TargetTable.Filled.valueOf(row.getString(6))));
        List<Set<String>> keys = new Fragment(
                        "SELECT " + COLUMNS.formatted("indrelid", "(indkey::int2[])[0:indnkeyatts - 1]")
                                + " FROM pg_index WHERE indrelid = ?::regclass AND indisunique AND indisvalid"
                                + " AND indpred IS NULL AND indexprs IS NULL ORDER BY indisprimary DESC, indexrelid",
                        List.of(name))
                .query(connection, row -> Set.copyOf(names(row, 1)));
        List<String> unique = inTree(List.of(table), """
                SELECT attname FROM tree JOIN pg_index ON indrelid = relid JOIN pg_attribute ON attrelid = indrelid
                WHERE (indisunique OR indisexclusion) AND (attnum = ANY (indkey) OR attnum IN (
                    SELECT refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = indexrelid AND refobjid = indrelid))""").query(connection, row -> row.getString(1));
        List<TargetTable.Sequence> sequences = sequences(connection, name);
        return new Fragment("SELECT oid, relkind = 'p' FROM pg_class WHERE oid = ?::regclass", List.of(name))
                .query(
                        connection,
                        row -> new TargetTable(
                                table,
                                row.getBoolean(2) ? name : "ONLY " + name,
                                List.of("tableoid", "ctid"),
                                row.getString(1),
                                version,
                                fields,
                                keys,
                                Set.copyOf(unique),
                                sequences))
                .get(0);
    }

    /** Those of identities, and those that a default calls, whether the column owns them or not. */
    private static List<TargetTable.Sequence> sequences(Connection connection, String table) throws SQLException {
        return new Fragment("""
                SELECT attname, format('%I.%I', nspname, relname), seqincrement > 0, has_schema_privilege(n.oid, 'USAGE')
                    AND has_sequence_privilege(seqrelid, 'UPDATE') AND has_sequence_privilege(seqrelid, 'SELECT')
                FROM pg_attribute, pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
                WHERE attrelid = ?::regclass AND seqrelid IN (
                    SELECT objid FROM pg_depend WHERE classid = 'pg_class'::regclass AND refclassid = classid
                        AND refobjid = attrelid AND refobjsubid = attnum AND deptype = 'i'
                    UNION ALL SELECT refobjid FROM pg_attrdef d JOIN pg_depend ON classid = 'pg_attrdef'::regclass AND objid = d.oid
                    WHERE adrelid = attrelid AND adnum = attnum AND pg_get_expr(adbin, adrelid) LIKE 'nextval(%')""", List.of(table))
                .query(
                        connection,
                        row -> new TargetTable.Sequence(
                                row.getString(1), row.getString(2), row.getBoolean(3), row.getBoolean(4)));
    }

    /** Changes when a partition comes, goes or is truncated. */
    static String partitions(Connection connection, TableName table) throws SQLException {
        return inTree(
                        List.of(table),
                        "SELECT string_agg(relfilenode::text, ',' ORDER BY relid) FROM tree JOIN pg_class c ON c.oid = relid")
                .query(connection, row -> String.valueOf(row.getString(1)))
                .get(0);
    }

    static String detailsFingerprint(Connection connection, List<TableName> tables) throws SQLException {
        return inTree(tables, """
                SELECT md5(string_agg(concat_ws(':', relfilenode, relrowsecurity, relforcerowsecurity,
                    ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = relid AND indisvalid ORDER BY 1),
                    ARRAY(SELECT oid FROM pg_attrdef WHERE adrelid = relid ORDER BY 1),
                    ARRAY(SELECT concat(attnotnull, attidentity, attgenerated) FROM pg_attribute WHERE attrelid = relid AND attnum > 0 ORDER BY attnum),
                    ARRAY(SELECT concat(t.oid, tgenabled, p.xmin) FROM pg_trigger t JOIN pg_proc p ON p.oid = tgfoid WHERE tgrelid = relid ORDER BY t.oid),
                    ARRAY(SELECT concat(oid, ev_enabled) FROM pg_rewrite WHERE ev_class = relid ORDER BY oid)), ',' ORDER BY relid))
                FROM tree JOIN pg_class c ON c.oid = relid""")
                .query(connection, row -> String.valueOf(row.getString(1)))
                .get(0);
    }

    static List<TargetTable.Trigger> triggers(Connection connection, TableName table, String prefix, boolean skipping)
            throws SQLException {
        Fragment mode = Fragment.value(skipping ? "R" : "O");
        return Fragment.of(
                        inTree(List.of(table), """
                        SELECT format('trigger "%s"', tgname), prosrc FROM tree JOIN pg_trigger ON tgrelid = relid
                        JOIN pg_proc p ON p.oid = tgfoid JOIN pg_namespace n ON n.oid = pronamespace WHERE NOT tgisinternal"""),
                        " AND nspname <> ",
                        Fragment.value(prefix),
                        " AND tgenabled::text IN ('A', ",
                        mode,
                        ") UNION SELECT format('rule \"%s\"', rulename), pg_get_ruledef(oid) FROM tree JOIN pg_rewrite",
                        " ON ev_class = relid WHERE ev_enabled::text IN ('A', ",
                        mode,
                        ") UNION SELECT 'row security', '' FROM tree WHERE row_security_active(relid) ORDER BY 1")
                .query(connection, row -> new TargetTable.Trigger(row.getString(1), row.getString(2)));
    }

    static List<TargetTable.Reference> references(Connection connection, List<TableName> tables) throws SQLException {
        String root =
                "CASE WHEN %1$s IN (SELECT * FROM own) THEN %1$s ELSE coalesce(pg_partition_root(%1$s)::oid, %1$s) END";
        return Fragment.of(
                        "WITH own AS (SELECT to_regclass(wanted)::oid FROM unnest(",
                        array(tables),
                        "::text[]) wanted) SELECT DISTINCT cn.nspname, c.relname, ",
                        COLUMNS.formatted("conrelid", "conkey"),
                        ", pn.nspname, p.relname, ",
                        COLUMNS.formatted("confrelid", "confkey"),
                        ", confupdtype NOT IN ('a', 'r'), confdeltype NOT IN ('a', 'r') FROM pg_constraint",
                        " JOIN pg_class c ON c.oid = " + root.formatted("conrelid"),
                        " JOIN pg_class p ON p.oid = " + root.formatted("confrelid"),
                        " JOIN pg_namespace cn ON cn.oid = c.relnamespace",
                        " JOIN pg_namespace pn ON pn.oid = p.relnamespace WHERE contype = 'f'")
                .query(
                        connection,
                        row -> new TargetTable.Reference(
                                new TableName(row.getString(1), row.getString(2)),
                                names(row, 3),
                                new TableName(row.getString(4), row.getString(5)),
                                names(row, 6),
                                row.getBoolean(7),
                                row.getBoolean(8)));
    }

    private static Fragment inTree(List<TableName> tables, String query) {
        return new Fragment(TREE + query, array(tables).arguments());
    }

    private static Fragment array(List<TableName> tables) {
        return Fragment.value(tables.stream().map(PostgresTargetCatalog::quote).toArray(String[]::new));
    }

    private static List<String> names(ResultSet row, int index) throws SQLException {
        return RowTextParser.strings(row.getString(index));
    }

    private static String quote(TableName table) {
        return SqlText.quote(table.schema(), table.table());
    }
}

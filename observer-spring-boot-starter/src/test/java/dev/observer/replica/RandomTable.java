package dev.observer.replica;

import static java.util.stream.Collectors.joining;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;

/** A table of a random shape, as either database spells it. */
final class RandomTable {
    static final String HARMFUL = "doubles";

    private enum TableKind {
        PRIMARY_KEY(", PRIMARY KEY (id)", false),
        UNIQUE_INDEX(", UNIQUE (id)", false),
        KEYLESS("", false),
        PARTITIONED(", PRIMARY KEY (id)", true),
        KEYS_ON_PARTITIONS("", true);

        private final String key;
        private final boolean partitioned;

        TableKind(String key, boolean partitioned) {
            this.key = key;
            this.partitioned = partitioned;
        }
    }

    /** A type in one database, SQL that reads a column {@code @} of it as the other would, and some values. */
    private record Spelling(String type, String read, List<String> values) {
        Spelling(String type, String read, String... values) {
            this(type, read, List.of(values));
        }
    }

    private record Type(Spelling postgres, Spelling sqlite) {
        Type(String postgres, String readPostgres, String sqlite, String readSqlite, String... values) {
            this(new Spelling(postgres, readPostgres, values), new Spelling(sqlite, readSqlite, values));
        }

        Spelling in(Pair.Kind kind) {
            return kind == Pair.Kind.POSTGRES ? postgres : sqlite;
        }
    }

    private static final String MILLIS = "strftime('%Y-%m-%d %H:%M:%f', @)";
    private static final List<Type> TYPES = List.of(
            new Type("text", "@", "TEXT COLLATE NOCASE", "@", "''", "'a'", "'A'", "'\u00e9''\"\\'"),
            new Type("bigint", "@", "INTEGER", "@", "0", "-9007199254740993"),
            new Type("boolean", "@::int", "BOOLEAN", "@", "true", "false"),
            new Type("numeric", "@", "TEXT", "@", "'1.0'", "'1.00'", "'12345678901234567890.10'"),
            new Type("float8", "@", "REAL", "@", "0.1", "-2.5"),
            new Type("uuid", "@", "TEXT", "@", "'123e4567-e89b-12d3-a456-426614174000'"),
            new Type("jsonb", "@", "TEXT", "@", "'{\"a\": 1}'", "'[1, 2]'"),
            new Type("date", "@", "DATE", "date(@)", "'2024-02-29'", "'1969-12-31'"),
            new Type(
                    "time",
                    "to_char(@, 'HH24:MI:SS.MS')",
                    "TIME",
                    "strftime('%H:%M:%f', @)",
                    "'10:20:30.5'",
                    "'00:00:00'"),
            new Type("timestamp", "to_char(@, 'YYYY-MM-DD HH24:MI:SS.MS')", "TEXT", MILLIS, "'2024-03-10 02:30:00.25'"),
            new Type(
                    "timestamptz",
                    "to_char(@ AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS.MS')",
                    "TIMESTAMP",
                    MILLIS,
                    "'2024-01-02 03:04:05.5+02:00'",
                    "'2024-07-02 03:04:05+00:00'"),
            new Type(
                    new Spelling("bytea", "upper(encode(@, 'hex'))", "'\\x00ff'", "'\\x22'"),
                    new Spelling("BLOB", "nullif(hex(@), '')", "x'00ff'", "x'22'")),
            new Type(
                    new Spelling("text[]", "to_json(@)", "'{\"a,b\",NULL}'", "'{}'"),
                    new Spelling("TEXT", "@", "'[\"a,b\",null]'", "'[]'")));

    private final String name;
    private final Random random;
    private final TableKind shape;
    private final String reference;
    private final Map<String, Type> columns = new LinkedHashMap<>();
    private int made;

    /** It may refer to one of the earlier tables. */
    RandomTable(List<RandomTable> earlier, Random random) {
        this.name = "t" + earlier.size();
        this.random = random;
        this.shape = pick(List.of(TableKind.values()));
        List<RandomTable> parents = earlier.stream()
                .filter(table -> table.shape == TableKind.PRIMARY_KEY || table.shape == TableKind.UNIQUE_INDEX)
                .toList();
        this.reference = parents.isEmpty() || random.nextInt(4) == 0
                ? ""
                : " REFERENCES " + pick(parents).name + " (id)"
                        + pick(List.of("", " ON DELETE CASCADE ON UPDATE CASCADE", " ON DELETE SET NULL"));
        for (int i = random.nextInt(4); i >= 0; i--) {
            columns.put("c" + made++, pick(TYPES));
        }
    }

    String name() {
        return name;
    }

    List<String> create(Pair.Kind kind) {
        String create = "CREATE TABLE " + name + " (id INTEGER NOT NULL, n INTEGER, parent INTEGER" + reference
                + columns.entrySet().stream()
                        .map(column -> ", " + column.getKey() + " "
                                + column.getValue().in(kind).type())
                        .collect(joining());
        boolean keysOnPartitions = shape == TableKind.KEYS_ON_PARTITIONS;
        if (kind == Pair.Kind.SQLITE || !shape.partitioned) {
            return List.of(create + shape.key + ")");
        }
        // With NULL for n, as write gives it, this key allows the duplicates that a SQLite source may have.
        String partition = " PARTITION OF " + name + (keysOnPartitions ? " (UNIQUE (id, n, parent))" : "");
        return List.of(
                create + shape.key + ") PARTITION BY RANGE (id)",
                "CREATE TABLE " + name + "_low" + partition + " FOR VALUES FROM (0) TO (4)",
                "CREATE TABLE " + name + "_high" + partition + " DEFAULT");
    }

    List<String> createHarmlessTrigger(Pair.Kind kind) {
        return trigger(kind, "feeds", "INSERT INTO feed VALUES (new.id)");
    }

    List<String> createHarmfulTrigger(Pair.Kind kind) {
        return trigger(kind, HARMFUL, "UPDATE " + name + " SET n = 2 * n WHERE id = new.id");
    }

    String dropHarmfulTrigger(Pair.Kind kind) {
        return kind == Pair.Kind.SQLITE
                ? "DROP TRIGGER IF EXISTS " + HARMFUL + "_" + name
                : "DROP FUNCTION IF EXISTS " + HARMFUL + "_" + name + " CASCADE";
    }

    private List<String> trigger(Pair.Kind kind, String purpose, String body) {
        String trigger = purpose + "_" + name;
        String head = "CREATE TRIGGER " + trigger + " AFTER INSERT ON " + name;
        return kind == Pair.Kind.SQLITE
                ? List.of(head + " BEGIN " + body + "; END")
                : List.of(
                        "CREATE FUNCTION " + trigger + "() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN " + body
                                + "; RETURN NULL; END$$",
                        head + " FOR EACH ROW EXECUTE FUNCTION " + trigger + "()");
    }

    /** Adds a column, or makes one anew. Returns how each database spells that. */
    Function<Pair.Kind, List<String>> alter() {
        boolean anew = random.nextBoolean();
        String column = anew ? pick(List.copyOf(columns.keySet())) : "c" + made++;
        Type type = columns.computeIfAbsent(column, added -> pick(TYPES));
        return kind -> {
            String add = "ALTER TABLE " + name + " ADD COLUMN " + column + " "
                    + type.in(kind).type();
            return anew ? List.of("ALTER TABLE " + name + " DROP COLUMN " + column, add) : List.of(add);
        };
    }

    String write(Pair.Kind kind) {
        String column = pick(List.copyOf(columns.keySet()));
        String where = " WHERE id " + pick(List.of("=", "=", ">")) + " " + id();
        String parent = random.nextBoolean() ? "NULL" : id();
        return switch (random.nextInt(10)) {
            case 0 -> "DELETE FROM " + name + where;
            case 1 -> "UPDATE " + name + " SET id = " + id() + where;
            case 2 -> "UPDATE " + name + " SET parent = " + parent + where;
            case 3, 4 -> "UPDATE " + name + " SET " + column + " = " + value(column, kind) + where;
            default ->
                "INSERT INTO " + name + " (id, n, parent, " + String.join(", ", columns.keySet()) + ") VALUES ("
                        + id() + ", " + (shape == TableKind.KEYS_ON_PARTITIONS ? "NULL" : "1") + ", " + parent
                        + columns.keySet().stream()
                                .map(each -> ", " + value(each, kind))
                                .collect(joining()) + ")";
        };
    }

    /** A query whose rows are the same on both databases if the tables are equal. */
    String select(Pair.Kind kind) {
        return "SELECT id, n, parent"
                + columns.entrySet().stream()
                        .map(column ->
                                ", CAST(" + column.getValue().in(kind).read().replace("@", column.getKey())
                                        + " AS text) AS " + column.getKey())
                        .collect(joining())
                + " FROM " + name;
    }

    private String value(String column, Pair.Kind kind) {
        return random.nextInt(4) == 0
                ? "NULL"
                : pick(columns.get(column).in(kind).values());
    }

    private String id() {
        return String.valueOf(1 + random.nextInt(6));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}

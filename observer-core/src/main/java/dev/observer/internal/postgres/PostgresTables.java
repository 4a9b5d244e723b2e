package dev.observer.internal.postgres;

import static java.util.Objects.requireNonNull;

import dev.observer.internal.dialect.Column;
import dev.observer.internal.dialect.ForeignKey;
import dev.observer.internal.dialect.TableDialect;
import dev.observer.internal.dialect.TableInfo;
import dev.observer.internal.dialect.Times;
import dev.observer.internal.jdbc.DataSources;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.postgres.driver.PostgresSyntax;
import dev.observer.internal.postgres.value.PostgresValues;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sql.Syntax;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.core.SqlParameterValue;

/** Tables on PostgreSQL. A column's type is named after its output function, which a domain shares with its base. */
final class PostgresTables implements TableDialect {

    private static final Set<String> EPOCH = Set.of("int8", "numeric", "float8");
    private static final Set<String> TEXT = Set.of("text", "varchar", "bpchar");

    @Override
    public Set<Syntax> syntax() {
        return PostgresSyntax.SYNTAX;
    }

    @Override
    public String quote(String identifier) {
        return SqlText.quote(identifier);
    }

    @Override
    public String spelling(NamePattern name) {
        return name.quoted() ? name.text() : SqlText.fold(name.text());
    }

    @Override
    public Optional<TableInfo> describe(Connection connection, TablePattern name, boolean aboutToWrite)
            throws SQLException {
        NamePattern schema = name.schema();
        String asSpelt = (schema == null ? "" : quote(spelling(schema)) + ".")
                + quote(name.table().text());
        return TableInfo.of(Fragment.of(
                        """
                SELECT n.nspname, c.relname, current_schema(), a.attname, regexp_replace(t.typoutput::text, '_?out$', ''),
                       CASE WHEN greatest(a.atttypmod, t.typtypmod) BETWEEN 0 AND 6 THEN greatest(a.atttypmod, t.typtypmod) ELSE 6 END,
                       a.attgenerated <> '' OR (a.attidentity = 'a' AND a.attnum <> ALL (coalesce(k.conkey, '{}'))), array_position(k.conkey, a.attnum)
                FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                JOIN pg_catalog.pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
                JOIN pg_catalog.pg_type t ON t.oid = a.atttypid
                LEFT JOIN pg_catalog.pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
                WHERE c.oid = coalesce(to_regclass(""",
                        Fragment.value(quote(name, null)),
                        "), to_regclass(",
                        Fragment.value(asSpelt),
                        ")) ORDER BY a.attnum")
                .query(
                        connection,
                        row -> new TableInfo.Part(
                                new TableName(row.getString(1), row.getString(2)),
                                new Naming(String.valueOf(row.getString(3)), false),
                                new Column(row.getString(4), row.getString(5), row.getInt(6), row.getBoolean(7)),
                                row.getInt(8),
                                false)));
    }

    @Override
    public List<ForeignKey> foreignKeys(Connection connection, TableName table) throws SQLException {
        return ForeignKey.read(
                connection,
                Fragment.of(
                        """
                SELECT k.oid, a.attname, n.nspname, c.relname, r.attname
                FROM pg_catalog.pg_constraint k CROSS JOIN unnest(k.conkey, k.confkey) WITH ORDINALITY p (own, referenced, place)
                JOIN pg_catalog.pg_class c ON c.oid = k.confrelid JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                JOIN pg_catalog.pg_attribute a ON a.attrelid = k.conrelid AND a.attnum = p.own
                JOIN pg_catalog.pg_attribute r ON r.attrelid = k.confrelid AND r.attnum = p.referenced
                WHERE k.contype = 'f' AND k.conrelid = to_regclass(""",
                        Fragment.value(SqlText.quote(table.schema(), table.table())),
                        ") ORDER BY k.oid, p.place"));
    }

    // Outside a transaction the driver reads a result whole.
    @Override
    public void stream(Connection connection, Fragment query, List<Column> columns, Consumer<@Nullable Object[]> rows)
            throws SQLException {
        DataSources.inTransaction(connection, () -> {
            TableDialect.super.stream(connection, query, columns, rows);
            return true;
        });
    }

    @Override
    public Fragment value(Column column, @Nullable Object value) {
        if (value instanceof OffsetDateTime time
                && (time.equals(OffsetDateTime.MAX) || time.equals(OffsetDateTime.MIN))) {
            return Fragment.value(time);
        }
        Instant time = EPOCH.contains(column.type()) ? Times.instantInJvmZone(value) : Times.instant(value);
        if (time != null) {
            return EPOCH.contains(column.type())
                    ? Fragment.value(time.toEpochMilli())
                    : held(
                            column,
                            Fragment.of("CAST(", Fragment.value(time.atOffset(ZoneOffset.UTC)), " AS timestamptz)"));
        }
        // Without a type, text is read as whatever the column is: an enum, json, an array and so on.
        boolean textual = value instanceof CharSequence || value instanceof Enum || value instanceof Collection;
        return Fragment.value(
                textual ? new SqlParameterValue(Types.OTHER, PostgresValues.text(requireNonNull(value))) : value);
    }

    // Text keeps its type, since elsewhere in a condition the server may have nothing to infer one from.
    @Override
    public Fragment argument(Column column, @Nullable Object value) {
        return value instanceof String && TEXT.contains(column.type()) ? Fragment.value(value) : value(column, value);
    }

    @Override
    public Fragment now(Column column) {
        if (!EPOCH.contains(column.type())
                && !TEXT.contains(column.type())
                && !column.type().matches("timestamp(tz)?|date")) {
            throw Times.tooSmall(column);
        }
        return EPOCH.contains(column.type())
                ? Fragment.of("floor(extract(epoch FROM statement_timestamp()) * 1000)::bigint")
                : held(column, Fragment.of("statement_timestamp()"));
    }

    @Override
    public Optional<Fragment> movedStamp(Column column, String held, Fragment time) {
        if (column.type().equals("date")) {
            return Optional.empty();
        }
        // Rounded as the column will round it, which could otherwise give the value that is there.
        Fragment stamp = column.type().startsWith("timestamp")
                ? Fragment.of(time, "::", column.type(), "(" + column.digits() + ")")
                : time;
        boolean text = TEXT.contains(column.type());
        BiFunction<Object, Long, Fragment> plus = (value, steps) -> {
            if (EPOCH.contains(column.type())) {
                return Fragment.of(value, " + ", steps.toString());
            }
            // In seconds, since PostgreSQL 14 reads a number of microseconds as 32 bits.
            String interval = " + interval '"
                    + BigDecimal.valueOf(steps * (text ? 1 : column.unitMicros()), 6)
                            .toPlainString() + " seconds'";
            return text ? Fragment.of("(", value, "::timestamptz", interval, ")::text") : Fragment.of(value, interval);
        };
        // Text is compared as it is, since a text that is no time would fail the statement.
        return Optional.of(Fragment.of(
                "CASE WHEN ",
                held,
                text ? " COLLATE \"C\"" : "",
                " BETWEEN ",
                stamp,
                " AND ",
                plus.apply(stamp, MOST_STEPS_AHEAD),
                " THEN ",
                plus.apply(held, 1L),
                " ELSE ",
                stamp,
                " END"));
    }

    @Override
    public Fragment holds(Column column, Object time) {
        boolean spelt = TEXT.contains(column.type()) && Times.instant(time) != null;
        return spelt
                ? Fragment.of(quote(column.name()), "::timestamptz = ", value(column, time), "::timestamptz")
                : TableDialect.super.holds(column, time);
    }

    @Override
    public Fragment insert(String table, Map<Column, Fragment> values, boolean ownKey) {
        return !ownKey || values.isEmpty()
                ? TableDialect.super.insert(table, values, false)
                : Fragment.of(
                        "INSERT INTO ",
                        table,
                        " (",
                        names(values.keySet()),
                        ") OVERRIDING SYSTEM VALUE VALUES (",
                        Fragment.join(", ", List.copyOf(values.values())),
                        ")");
    }

    @Override
    public Map<String, @Nullable Object> read(ResultSet row) throws SQLException {
        return PostgresValues.read(row);
    }

    /** A timestamptz as the column holds it. The session's zone decides, as it does for CURRENT_TIMESTAMP. */
    private static Fragment held(Column column, Fragment time) {
        if (column.type().equals("timestamp") || column.type().equals("date")) {
            return Fragment.of(time, "::", column.type());
        }
        return TEXT.contains(column.type()) ? Fragment.of(time, "::text") : time;
    }
}

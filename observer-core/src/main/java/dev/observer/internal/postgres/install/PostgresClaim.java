package dev.observer.internal.postgres.install;

import static java.util.stream.Collectors.joining;

import dev.observer.internal.postgres.driver.Queries;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.selection.ColumnPattern;
import dev.observer.internal.selection.NamePattern;
import dev.observer.internal.selection.TablePattern;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.state.Claim;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.DigestUtils;

/** A {@link Claim} as patterns for LIKE. Its name derives from its content, so instances that want the same share it. */
public record PostgresClaim(
        List<String> include,
        List<String> exclude,
        List<String> keysOnly,
        List<String> hide,
        Duration retention,
        List<String> bulk) {

    private static final String SEPARATOR = "\u001f";

    public static List<PostgresClaim> of(List<Claim> claims, Naming naming, Duration retention) {
        return claims.stream()
                .map(claim -> new PostgresClaim(
                        patterns(claim.included().stream(), naming),
                        patterns(claim.excluded().stream(), naming),
                        patterns(claim.keysOnly().stream(), naming),
                        claim.hidden().stream()
                                .flatMap(column -> patterns(column, naming))
                                .distinct()
                                .sorted()
                                .toList(),
                        retention,
                        List.of()))
                .distinct()
                .toList();
    }

    PostgresClaim withBulk(List<TablePattern> tables, Naming naming) {
        return new PostgresClaim(include, exclude, keysOnly, hide, retention, patterns(tables.stream(), naming));
    }

    public static Stream<String> patterns(ColumnPattern column, Naming naming) {
        return patterns(column.table(), naming)
                .flatMap(table -> spellings(column.column()).map(name -> table + SEPARATOR + name));
    }

    private static List<String> patterns(Stream<TablePattern> tables, Naming naming) {
        return tables.flatMap(table -> patterns(table, naming))
                .distinct()
                .sorted()
                .toList();
    }

    private static Stream<String> patterns(TablePattern table, Naming naming) {
        NamePattern schema = table.schema();
        return spellings(schema != null ? schema : new NamePattern(naming.defaultSchema(), true))
                .flatMap(start -> spellings(table.table()).map(name -> start + SEPARATOR + name));
    }

    private static Stream<String> spellings(NamePattern name) {
        String escaped = name.text().replaceAll("[\\\\%_]", "\\\\$0");
        return name.quoted()
                ? Stream.of(escaped)
                : Stream.of(escaped, SqlText.fold(escaped)).distinct().map(text -> text.replace('*', '%'));
    }

    String holder() {
        return "instance:"
                + DigestUtils.md5DigestAsHex(
                        List.of(array(include), array(exclude), array(keysOnly), array(hide), interval(), array(bulk))
                                .toString()
                                .getBytes(StandardCharsets.UTF_8));
    }

    void renew(Queries queries, boolean isNew) throws SQLException {
        queries.write(
                "SELECT @schema@.renew_claim(?, ?, ?, ?, ?, ?::interval, ?, ?)",
                holder(),
                include.toArray(String[]::new),
                exclude.toArray(String[]::new),
                hide.toArray(String[]::new),
                isNew,
                interval(),
                keysOnly.toArray(String[]::new),
                bulk.toArray(String[]::new));
    }

    /** The tables that patterns of claims match. A name without a wildcard is looked up in the catalog's index. */
    static List<Long> tablesMatching(List<String> patterns, Queries queries) throws SQLException {
        List<Long> tables = new ArrayList<>();
        for (String pattern : patterns) {
            tables.addAll(queries.query(
                    """
                    SELECT c.oid FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
                    WHERE c.relname LIKE ? AND n.nspname || chr(31) || c.relname LIKE ? AND c.relkind IN ('r', 'p')""", row -> row.getLong(1), pattern.substring(pattern.lastIndexOf(SEPARATOR) + 1), pattern));
        }
        return tables;
    }

    /** Makes it a durable consumer's, which never lapses. */
    public void keepFor(String consumer, Queries queries) throws SQLException {
        queries.query(
                "SELECT @schema@.add_consumer_claim(?, ?, ?, ?, ?, ?)",
                row -> true,
                consumer,
                holder(),
                include.toArray(String[]::new),
                exclude.toArray(String[]::new),
                hide.toArray(String[]::new),
                keysOnly.toArray(String[]::new));
    }

    /** The same as a statement for a DBA. */
    String toSql() {
        return "SELECT @schema@.renew_claim('" + holder() + "', " + array(include) + ", " + array(exclude) + ", "
                + array(hide) + ", true, '" + interval() + "', " + array(keysOnly) + ", " + array(bulk) + ");";
    }

    /** In ISO 8601, since PostgreSQL 14 reads no more than 24 days as milliseconds. */
    String interval() {
        return retention.toString();
    }

    private static String array(List<String> texts) {
        return texts.stream()
                .map(text ->
                        "E'" + text.replace("\\", "\\\\").replace("'", "''").replace(SEPARATOR, "\\037") + "'")
                .collect(joining(", ", "ARRAY[", "]::text[]"));
    }
}

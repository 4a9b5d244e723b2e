package dev.observer.internal.sqlite;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.FuzzInput;
import dev.observer.internal.dialect.MisreadValueException;
import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.sql.CopyStatement;
import dev.observer.internal.sql.SqlStatement;
import dev.observer.internal.sql.SqlText;
import dev.observer.internal.sqlite.catalog.Names;
import dev.observer.internal.sqlite.catalog.PlainQueries;
import dev.observer.internal.sqlite.catalog.SqliteCatalog;
import dev.observer.internal.sqlite.catalog.StatementTarget;
import dev.observer.internal.sqlite.catalog.UserTrigger;
import dev.observer.internal.sqlite.driver.RawConnection;
import dev.observer.internal.sqlite.driver.SqliteSyntax;
import java.math.BigDecimal;
import java.math.MathContext;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.sqlite.SQLiteConnection;

/** What Observer makes of statements and numbers must be what SQLite does. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more. */
class SqliteFuzzTest {

    private static final String OF_NUMBERS = "0123456789.eE+- \0x";

    static Stream<byte[]> statements() {
        return FuzzInput.seeds(
                "a\"b'c`\0; END; --",
                "WITH a AS (SELECT 1) INSERT OR REPLACE INTO s.t AS u (a, b) SELECT x.*, (SELECT y AS z), z FROM x JOIN w",
                "CREATE TABLE IF NOT EXISTS t AS SELECT a IS DISTINCT FROM b FROM u UNION SELECT 1",
                "SELECT * FROM t, u WHERE a IN (1) ORDER BY 1",
                "UPDATE OR IGNORE main.t SET a = 1");
    }

    @MethodSource("statements")
    @ParameterizedTest
    void findsTheTablesOfWhatSqliteAcceptsAndSurvivesTheRest(byte[] bytes) throws SQLException {
        // A comment that names Observer can mark a definition as its own.
        List<String> texts = FuzzInput.texts(bytes, 2).stream()
                .map(text -> text.replace("Observer", "x"))
                .toList();
        String name = "T" + texts.get(0);
        String comment = "/*" + texts.get(1).replace("*/", "* /") + " */";
        String quote = List.of("\"", "`", "'").get(bytes.length % 3);
        String quoted = quote + name.replace(quote, quote + quote) + quote;
        String copy =
                "INSERT INTO main.%1$s (%1$s) %2$s SELECT b FROM %3$ssource%3$s".formatted(quoted, comment, quote);
        try (SQLiteConnection connection = connect()) {
            run(
                    connection,
                    "CREATE TABLE source (a, b)",
                    "CREATE TABLE %1$s (%1$s)".formatted(quoted),
                    "CREATE TRIGGER x %2$s AFTER DELETE ON source BEGIN SELECT 1; %2$s DELETE FROM %1$s; END"
                            .formatted(quoted, comment),
                    copy);
            SqliteCatalog catalog =
                    SqliteCatalog.read(new RawConnection(connection), new Names("observer"), "main", 1, null);
            String folded = SqlText.fold(name);
            String query = "SELECT * FROM source, " + comment + SqlText.quote(name);

            assertThat(StatementTarget.of(statement(copy))).contains(folded);
            assertThat(catalog.triggers()).singleElement().returns(Set.of(folded), UserTrigger::writes);
            assertThat(CopyStatement.of(statement(copy)).orElseThrow())
                    .returns(folded, CopyStatement::table)
                    .returns(List.of(folded), CopyStatement::columns)
                    .returns(Set.of(new CopyStatement.Source(0, "b")), CopyStatement::sources)
                    .satisfies(read -> assertThat(read.names()).contains("source"));
            assertThat(PlainQueries.isPlain(statement(query), catalog)).isTrue();
            assertThat(PlainQueries.isPlain(statement(query + " WHERE a IN source"), catalog))
                    .isFalse();

            SqlStatement any = statement(texts.get(0));
            StatementTarget.of(any);
            PlainQueries.isPlain(any, catalog);
            CopyStatement.of(any).ifPresent(read -> assertThat(any.text()).contains(read.target()));
        }
    }

    private static SqlStatement statement(String text) {
        return new SqlStatement(text, SqliteSyntax.SYNTAX);
    }

    private static SQLiteConnection connect() throws SQLException {
        return (SQLiteConnection) DriverManager.getConnection("jdbc:sqlite::memory:");
    }

    static Stream<byte[]> numbers() {
        return Stream.of("1.50", "007", " 1e3 ", "9223372036854775807.0", "0.1234567890123456789", "-0.001")
                .map(text -> {
                    byte[] choices = new byte[text.length()];
                    IntStream.range(0, choices.length)
                            .forEach(i -> choices[i] = (byte) OF_NUMBERS.indexOf(text.charAt(i)));
                    return choices;
                });
    }

    @MethodSource("numbers")
    @ParameterizedTest
    void aReplicasColumnKeepsATextOrItsNumberOrRefusesIt(byte[] bytes) throws SQLException {
        String text = IntStream.range(0, Math.min(30, bytes.length))
                .mapToObj(i -> String.valueOf(OF_NUMBERS.charAt(Math.floorMod(bytes[i], OF_NUMBERS.length()))))
                .collect(joining());
        try (Connection connection = connect()) {
            for (String type : List.of("json", "integer", "real")) {
                Optional<String> sent =
                        FuzzInput.unlessRefused(MisreadValueException.class, () -> SqliteAffinity.text(type, text));
                if (sent.isPresent()) {
                    run(connection, "CREATE TABLE t_" + type + " (v " + type + ")");
                    Object stored = Fragment.of(
                                    "INSERT INTO t_" + type + " VALUES (", Fragment.value(sent.get()), ") RETURNING v")
                            .query(connection, row -> row.getObject(1))
                            .get(0);
                    assertKept(text, stored, type);
                }
            }
        }
    }

    @Test
    void refusesATextWhoseExponentNoNumberHas() {
        assertThatThrownBy(() -> SqliteAffinity.text("real", "1e99999999999"))
                .isInstanceOf(MisreadValueException.class);
    }

    @Test
    void refusesATextThatSqliteWouldCutAtANul() {
        assertThatThrownBy(() -> SqliteAffinity.text("json", "1\0rest")).isInstanceOf(MisreadValueException.class);
    }

    /** SQLite's own conversion may be off in a real number's last bit. */
    private static void assertKept(String text, Object stored, String type) {
        if (type.equals("json")) {
            // How many more digits SQLite prints of a real number depends on its version.
            assertThat(
                            stored instanceof Double real
                                    ? new BigDecimal(real)
                                            .round(new MathContext(15))
                                            .stripTrailingZeros()
                                            .toPlainString()
                                    : stored.toString())
                    .isEqualTo(text);
        } else if (stored instanceof Double real) {
            assertThat(real).as("%s as %s", text, type).isCloseTo(Double.parseDouble(text), within(2 * Math.ulp(real)));
        } else if (stored instanceof Number whole) {
            BigDecimal meant = new BigDecimal(text.strip());
            assertThat(BigDecimal.valueOf(whole.longValue())
                            .round(new MathContext(meant.stripTrailingZeros().precision())))
                    .as("%s as %s", text, type)
                    .isEqualByComparingTo(meant);
        } else {
            assertThat(stored).as(type).isEqualTo(text);
        }
    }

    @Tag("fuzz")
    @MethodSource("statements")
    @FuzzTest(maxDuration = "45s")
    void fuzzFindsTheTablesOfWhatSqliteAcceptsAndSurvivesTheRest(byte[] bytes) throws Exception {
        findsTheTablesOfWhatSqliteAcceptsAndSurvivesTheRest(bytes);
    }

    @Tag("fuzz")
    @MethodSource("numbers")
    @FuzzTest(maxDuration = "45s")
    void fuzzAReplicasColumnKeepsATextOrItsNumberOrRefusesIt(byte[] bytes) throws Exception {
        aReplicasColumnKeepsATextOrItsNumberOrRefusesIt(bytes);
    }

    private static void run(Connection connection, String... statements) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }
}

package dev.observer.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.observer.internal.jdbc.SqlFunction;
import dev.observer.support.PostgresDatabase;
import dev.observer.support.Sql;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The splitter must cut a text where the database itself does. Texts are made of pieces that cannot reach outside the
 * database. The tests run seeded inputs, and {@code .ci/fuzz} has Jazzer look for more.
 */
class SplitterFuzzTest {
    private static final List<String> SQLITE = List.of(
            "INSERT INTO t SELECT ",
            ";INSERT INTO t SELECT ",
            "1",
            "'",
            "'a'",
            "\"",
            "`",
            "[",
            "]",
            "--",
            "\n",
            "\r",
            "/*",
            "*/",
            ";",
            " ",
            "(",
            ")",
            " AS ",
            "end",
            "\\",
            "$a",
            "$a(",
            ":b::",
            "é",
            ";CREATE TRIGGER IF NOT EXISTS x AFTER DELETE ON t BEGIN SELECT ",
            " CASE WHEN 1 THEN 2 ",
            "END",
            ";END",
            "EXPLAIN ");
    private static final List<String> POSTGRES = List.of(
            "SELECT ",
            ";SELECT ",
            "1",
            "'",
            "'a'",
            "E'",
            "U&'",
            "\"",
            "\\",
            "$$",
            "$a$",
            "$",
            "--",
            "\n",
            "\r",
            "/*",
            "*/",
            "/",
            "*",
            ";",
            " ",
            "(",
            ")",
            " AS ",
            "a",
            "e",
            "é",
            ";CREATE OR REPLACE FUNCTION f() RETURNS void BEGIN ATOMIC SELECT ",
            " CASE WHEN true THEN 2 ",
            " END",
            "; END");
    private static final Set<Syntax> SQLITE_SYNTAX =
            Set.of(Syntax.BRACKET_NAMES, Syntax.BACKTICK_NAMES, Syntax.TRIGGER_BODIES, Syntax.INDEXED_PARAMETERS);
    private static final Set<Syntax> POSTGRES_SYNTAX =
            Set.of(Syntax.DOLLAR_AND_ESCAPE_STRINGS, Syntax.NESTED_COMMENTS, Syntax.ATOMIC_BODIES);

    private static PostgresDatabase postgres;
    private static Connection server;

    @BeforeAll
    static void connect() throws SQLException {
        postgres = new PostgresDatabase();
        // So that the server, not the driver, cuts the text.
        server = DriverManager.getConnection(postgres.url() + "&preferQueryMode=simple");
    }

    @AfterAll
    static void close() throws SQLException {
        server.close();
        postgres.close();
    }

    static Stream<byte[]> seeds() {
        Random random = new Random(20261225);
        return Stream.generate(() -> {
                    byte[] bytes = new byte[1 + random.nextInt(6)];
                    random.nextBytes(bytes);
                    return bytes;
                })
                .limit(40);
    }

    private static String text(List<String> pieces, byte[] choices) {
        return pieces.get(0)
                + IntStream.range(0, Math.min(24, choices.length))
                        .mapToObj(i -> pieces.get(Math.floorMod(choices[i], pieces.size())))
                        .collect(joining());
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void cutsAsSqliteDoes(byte[] choices) throws SQLException {
        assertCutsAsSqliteDoes(text(SQLITE, choices));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void cutsAsPostgresDoes(byte[] choices) throws SQLException {
        assertCutsAsPostgresDoes(text(POSTGRES, choices));
    }

    @MethodSource("seeds")
    @ParameterizedTest
    void takesAnyTextAndLosesNone(byte[] bytes) {
        String text = new String(bytes, UTF_8);
        for (Set<Syntax> syntax : List.of(SQLITE_SYNTAX, POSTGRES_SYNTAX)) {
            List<SqlStatement> statements = new Splitter(syntax).split(text);
            statements.forEach(statement -> statement.mentions("replace"));
            assertThat(bare(statements.stream().map(SqlStatement::text).collect(joining())))
                    .isEqualTo(bare(text));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "INSERT INTO t SELECT $a(');INSERT INTO t SELECT 1",
                "INSERT INTO t SELECT :b::(;);INSERT INTO t SELECT 1"
            })
    void knowsSqlitesParametersWithAnIndex(String text) throws SQLException {
        assertCutsAsSqliteDoes(text);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT E'a'\n'\\';';SELECT 1",
                "SELECT E'a' --c\n'\\';';SELECT 1",
                "SELECT 1;CREATE OR REPLACE FUNCTION g() RETURNS void BEGIN ATOMIC SELECT CASE WHEN true THEN 2 END; END;SELECT 2"
            })
    void knowsPostgresContinuedStringsAndAtomicBodies(String text) throws SQLException {
        assertCutsAsPostgresDoes(text);
    }

    private static String bare(String text) {
        return text.chars()
                .filter(c -> c != ';' && !Character.isWhitespace(c))
                .mapToObj(Character::toString)
                .collect(joining());
    }

    private static void assertCutsAsSqliteDoes(String text) throws SQLException {
        String whole = onSqlite(statement -> statement.executeUpdate(text));
        if (whole != null) {
            // execute() runs only a text's first statement.
            assertThat(onSqlite(statement -> {
                        for (SqlStatement one : statements(SQLITE_SYNTAX, text)) {
                            statement.execute(one.text());
                        }
                        return true;
                    }))
                    .as(text)
                    .isEqualTo(whole);
        }
    }

    /** What the work leaves in a new database, or null if it fails. */
    private static String onSqlite(SqlFunction<Statement, ?> work) throws SQLException {
        try (Connection connection = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE TABLE t (v)");
            try {
                work.apply(statement);
            } catch (SQLException refused) {
                return null;
            }
            return Sql.column(connection, "SELECT quote(v) FROM t UNION ALL SELECT sql FROM sqlite_master")
                    .toString();
        }
    }

    private static void assertCutsAsPostgresDoes(String text) throws SQLException {
        List<String> whole = onPostgres(text);
        if (whole != null) {
            List<List<String>> each = new ArrayList<>();
            for (SqlStatement one : statements(POSTGRES_SYNTAX, text)) {
                each.add(onPostgres(one.text()));
            }
            assertThat(each).as(text).isEqualTo(whole.stream().map(List::of).toList());
        }
    }

    /** A line for each result, or null if the text fails. */
    private static List<String> onPostgres(String text) throws SQLException {
        try (Statement statement = server.createStatement()) {
            statement.setEscapeProcessing(false);
            List<String> results = new ArrayList<>();
            try {
                for (boolean rows = statement.execute(text);
                        rows || statement.getUpdateCount() >= 0;
                        rows = statement.getMoreResults()) {
                    results.add(
                            rows && statement.getResultSet().getMetaData().getColumnCount() > 0
                                    ? Sql.column(statement.getResultSet()).toString()
                                    : "done");
                }
            } catch (SQLException refused) {
                return null;
            }
            return results;
        }
    }

    private static List<SqlStatement> statements(Set<Syntax> syntax, String text) {
        return new Splitter(syntax)
                .split(text).stream()
                        .filter(statement -> statement.kind() != SqlStatement.Kind.EMPTY)
                        .toList();
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzCutsAsSqliteDoes(byte[] bytes) throws Exception {
        cutsAsSqliteDoes(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzCutsAsPostgresDoes(byte[] bytes) throws Exception {
        cutsAsPostgresDoes(bytes);
    }

    @Tag("fuzz")
    @MethodSource("seeds")
    @FuzzTest(maxDuration = "45s")
    void fuzzTakesAnyTextAndLosesNone(byte[] bytes) throws Exception {
        takesAnyTextAndLosesNone(bytes);
    }
}

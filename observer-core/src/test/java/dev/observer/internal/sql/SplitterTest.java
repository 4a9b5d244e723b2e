package dev.observer.internal.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.internal.mysql.catalog.Tokens;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import java.util.List;
import java.util.Set;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SplitterTest {

    private static final Splitter WITH_TRIGGERS =
            new Splitter(Set.of(Syntax.BRACKET_NAMES, Syntax.BACKTICK_NAMES, Syntax.TRIGGER_BODIES));
    private static final Splitter WITH_DOLLARS =
            new Splitter(Set.of(Syntax.DOLLAR_AND_ESCAPE_STRINGS, Syntax.NESTED_COMMENTS, Syntax.ATOMIC_BODIES));

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT ';''', \";\", [;], `;` -- ;\n /* ; */",
                "SELECT '\\'",
                "CREATE TEMP TRIGGER t AFTER INSERT ON x BEGIN SELECT CASE 1 WHEN 1 THEN 2 END; DELETE FROM y; END"
            })
    void keepsAStatementWithATriggerBodyWhole(String sql) {
        assertThat(WITH_TRIGGERS.split(sql + ";END; ")).map(SqlStatement::text).containsExactly(sql, "END");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "DO $a$ ; $$ ; $a$",
                "SELECT E'\\';', a$b$, $1 /* /* ; */ ; */",
                "CREATE RULE r AS ON INSERT TO x DO (SELECT 1; SELECT 2)"
            })
    void keepsAStatementWithDollarQuotesWhole(String sql) {
        assertThat(WITH_DOLLARS.split(sql + ";END; ")).map(SqlStatement::text).containsExactly(sql, "END");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /* insert */ select 1                                 | READ
            WITH replace(a) AS (SELECT 1) SELECT * FROM replace   | READ
            WITH a AS (SELECT 1), replace AS (SELECT 2) VALUES (1)| READ
            WITH a(b) AS (SELECT 1) DELETE FROM t                 | WRITE
            SELECT 1 INTO t                                       | DDL
            rollback to s                                         | CONTROL
            PRAGMA x                                              | OTHER
            -- nothing                                            | EMPTY
            """)
    void tellsKindsApart(String sql, SqlStatement.Kind kind) {
        assertThat(WITH_TRIGGERS.split(sql).get(0).kind()).isEqualTo(kind);
    }

    @Test
    void twoDashesStartNoCommentInMysqlUnlessWhiteSpaceFollows() {
        assertThat(new Splitter(Set.of(Syntax.HASH_COMMENTS)).split("SELECT 1--1;COMMIT -- ;END"))
                .map(SqlStatement::verb)
                .containsExactly("select", "commit");
    }

    @Test
    void onlyACommentCanBeAnExecutableOne() {
        Tokens tokens = Tokens.of("/* /*! */ DROP /*!50100 TABLE */ `/*!a*/`", MysqlSyntax.SYNTAX);

        assertThat(tokens.accept("drop table")).isTrue();
        assertThat(tokens.name()).isEqualTo("/*!a*/");
    }

    @Test
    void aCopyMayNameItsTablesAndColumnsByStringsAsSqliteAllows() {
        CopyStatement copy = CopyStatement.of(WITH_TRIGGERS
                        .split("INSERT INTO 'New' ('a', 'b') SELECT ',', u.'x' FROM 'users' u")
                        .get(0))
                .orElseThrow();

        assertThat(copy.table()).isEqualTo("new");
        assertThat(copy.columns()).containsExactly("a", "b");
        assertThat(copy.names()).contains("users");
        assertThat(copy.sources()).contains(new CopyStatement.Source(1, "x"));
    }

    @Property(seed = "1")
    void losesNoTextWhateverTheInput(@ForAll("soup") String sql) {
        for (Splitter splitter : List.of(WITH_TRIGGERS, WITH_DOLLARS)) {
            String joined = splitter.split(sql).stream().map(SqlStatement::text).collect(joining());
            assertThat(joined.replaceAll("[;\\s]", "")).isEqualTo(sql.replaceAll("[;\\s]", ""));
        }
    }

    @Test
    void remembersALongTextUntilOthersHaveFilledTheCache() {
        Splitter splitter = new Splitter(Set.of(Syntax.BRACKET_NAMES));
        String text = "SELECT " + "a, ".repeat(10_000);
        List<SqlStatement> first = splitter.split(text);
        assertThat(splitter.split(text)).isSameAs(first);

        for (int i = 0; i < 100; i++) {
            splitter.split(text + i);
        }
        assertThat(splitter.split(text)).isNotSameAs(first);
    }

    @Provide
    Arbitrary<String> soup() {
        return Arbitraries.of(
                        "'",
                        "\"",
                        "[",
                        "]",
                        "$",
                        "$a$",
                        "E",
                        "\\",
                        ";",
                        "(",
                        ")",
                        "--",
                        "/*",
                        "*/",
                        "\n",
                        " create trigger ",
                        " with ",
                        " end ",
                        "x")
                .list()
                .ofMaxSize(12)
                .map(parts -> String.join("", parts));
    }
}

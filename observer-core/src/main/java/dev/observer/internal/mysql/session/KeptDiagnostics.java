package dev.observer.internal.mysql.session;

import dev.observer.internal.jdbc.Fragment;
import dev.observer.internal.jdbc.Plan;
import dev.observer.internal.jdbc.SqlCall;
import dev.observer.internal.mysql.driver.JdbcDriver;
import dev.observer.internal.mysql.driver.MysqlSyntax;
import dev.observer.internal.sql.Lexer;
import dev.observer.internal.sql.SqlStatement;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the row count and the warnings of a write that ran in a transaction of ours, whose commit makes the server forget
 * them. The next statement gets them as literals, if it asks.
 */
final class KeptDiagnostics {

    private static final String REWRITTEN = "/* with the last write's diagnostics */ ";

    private final Connection connection;
    private final JdbcDriver driver;

    private @Nullable Statement running;
    private @Nullable Kept kept;

    /** {@code shown} has a SELECT for each row of SHOW WARNINGS. */
    private record Kept(
            Statement statement, long rows, @Nullable SQLWarning warnings, List<String> shown) {}

    KeptDiagnostics(Connection connection, JdbcDriver driver) {
        this.connection = connection;
        this.driver = driver;
    }

    /** The running statement has ended, and our commit comes next. */
    void keep() throws SQLException {
        Statement statement = running;
        if (statement == null) {
            return;
        }
        long rows = statement.getLargeUpdateCount();
        kept = !driver.hasWarnings(connection)
                ? new Kept(statement, rows, null, List.of())
                : new Kept(
                        statement,
                        rows,
                        statement.getWarnings(),
                        Fragment.of("SHOW WARNINGS")
                                .query(
                                        connection,
                                        row -> "SELECT " + text(row.getString(1)) + " AS Level, " + row.getInt(2)
                                                + " AS Code, " + text(row.getString(3)) + " AS Message"));
    }

    private static String text(String value) {
        return "_utf8mb4 X'" + HexFormat.of().formatHex(value.getBytes(StandardCharsets.UTF_8)) + "'";
    }

    void forget() {
        kept = null;
    }

    @Nullable
    SQLWarning warningsOf(Statement statement, @Nullable SQLWarning drivers) {
        return kept != null && kept.statement().equals(statement) ? kept.warnings() : drivers;
    }

    Plan rewrite(Plan plan) {
        String text = answering(plan);
        return text == null ? plan : new Plan(text, plan.statements(), Set.of());
    }

    /** Runs a statement, unless it would tell of another write than the last. */
    <T> T run(Plan plan, Statement statement, SqlCall<T> call) throws SQLException {
        String answer = answering(plan);
        if (answer != null ? !answer.equals(plan.sql()) : plan.sql().startsWith(REWRITTEN) || asksOtherwise(plan)) {
            throw new SQLException(
                    "After a write with a ChangeContext in autocommit mode, ask for its ROW_COUNT() or SHOW WARNINGS in a"
                            + " statement that is made after that write. Or use JDBC's count and getWarnings(), or a transaction.",
                    "0A000");
        }
        Kept last = kept;
        kept = last != null && answer != null && plan.statements().get(0).verb().equals("show")
                ? new Kept(last.statement(), -1, last.warnings(), last.shown())
                : null;
        running = statement;
        try {
            return call.call();
        } finally {
            running = null;
        }
    }

    private boolean asksOtherwise(Plan plan) {
        return kept != null
                && !kept.shown().isEmpty()
                && plan.statements().stream()
                        .limit(1)
                        .anyMatch(sql -> (sql.verb().equals("show") && sql.mentions("warnings"))
                                || sql.verb().equals("get")
                                || (sql.mentions("warning_count") && sql.text().contains("@@")));
    }

    /** The text that gives what the plan's would have given without our commit. Null if its own does. */
    private @Nullable String answering(Plan plan) {
        Kept last = kept;
        if (last == null || plan.statements().size() != 1) {
            return null;
        }
        SqlStatement sql = plan.statements().get(0);
        if (sql.verb().equals("show")) {
            Lexer lexer = sql.atVerb();
            boolean plain = lexer.next() && lexer.is("warnings") && !lexer.next();
            return plain && !last.shown().isEmpty() ? REWRITTEN + String.join(" UNION ALL ", last.shown()) : null;
        }
        return sql.calls("row_count") && !Set.of("create", "alter").contains(sql.verb())
                ? REWRITTEN + withCount(sql, last.rows())
                : null;
    }

    private static String withCount(SqlStatement sql, long rows) {
        String text = sql.text();
        StringBuilder rewritten = new StringBuilder();
        Lexer lexer = new Lexer(text, MysqlSyntax.SYNTAX);
        int copied = 0;
        boolean beginsColumn = false;
        for (boolean more = lexer.next(); more; ) {
            int start = lexer.start();
            boolean count = lexer.is("row_count");
            boolean separates =
                    sql.kind() == SqlStatement.Kind.READ && lexer.depth() == 0 && (lexer.is("select") || lexer.is(','));
            more = lexer.next();
            if (count && lexer.is('(') && lexer.next()) {
                String call = text.substring(start, lexer.end());
                rewritten.append(text, copied, start).append('(').append(rows).append(')');
                copied = lexer.end();
                more = lexer.next();
                if (beginsColumn && (!more || lexer.is(',') || lexer.is("from"))) {
                    rewritten.append(" AS `").append(call).append('`');
                }
            }
            beginsColumn = separates;
        }
        return rewritten.append(text, copied, text.length()).toString();
    }
}

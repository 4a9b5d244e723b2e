package dev.observer.internal.schema;

import dev.observer.internal.sql.SqlStatement;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/** Holds the schema clock in flux from a connection's DDL to the end of its transaction. */
public final class DdlTracker {

    private final SchemaClock clock;
    private boolean changing;
    private boolean inTextualTransaction;

    public DdlTracker(SchemaClock clock) {
        this.clock = clock;
    }

    public void before(List<SqlStatement> statements) {
        for (SqlStatement statement : statements) {
            if (statement.kind() == SqlStatement.Kind.DDL && !changing) {
                changing = true;
                clock.changeBegins();
            } else if (statement.kind() == SqlStatement.Kind.CONTROL) {
                inTextualTransaction = switch (statement.verb()) {
                    case "commit", "end", "abort" -> false;
                    case "rollback" -> statement.mentions("to");
                    default -> true;
                };
            }
        }
    }

    public void after(Connection connection) throws SQLException {
        if (changing && !inTextualTransaction && (connection.isClosed() || connection.getAutoCommit())) {
            transactionEnded();
        }
    }

    public void transactionEnded() {
        inTextualTransaction = false;
        if (changing) {
            changing = false;
            clock.changeEnds();
        }
    }
}

package dev.observer.internal.jdbc;

import dev.observer.internal.schema.SchemaClock;
import dev.observer.internal.sql.SqlStatement;
import java.sql.Connection;
import java.sql.SQLException;

/** Holds the schema clock in flux from a connection's DDL to the end of its transaction. */
final class DdlTracker {

    private final SchemaClock clock;
    private boolean changing;
    private boolean inTextualTransaction;

    DdlTracker(SchemaClock clock) {
        this.clock = clock;
    }

    void before(Plan plan) {
        for (SqlStatement statement : plan.statements()) {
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

    void after(Connection connection) throws SQLException {
        if (changing && !inTextualTransaction && (connection.isClosed() || connection.getAutoCommit())) {
            transactionEnded();
        }
    }

    void transactionEnded() {
        inTextualTransaction = false;
        if (changing) {
            changing = false;
            clock.changeEnds();
        }
    }
}

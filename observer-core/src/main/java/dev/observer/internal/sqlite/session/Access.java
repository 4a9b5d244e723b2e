package dev.observer.internal.sqlite.session;

import dev.observer.internal.sql.SqlStatement;

/** What a call on a connection does to its transaction. */
public enum Access {
    /** It takes no lock, as with a deferred BEGIN or a savepoint. */
    NONE,
    READ,
    WRITE,
    COMMIT,
    ROLLBACK;

    static Access of(SqlStatement sql) {
        return switch (sql.kind()) {
            case READ, EMPTY -> READ;
            case WRITE, DDL -> WRITE;
            case CONTROL -> ofControl(sql);
            case OTHER ->
                sql.verb().equals("explain")
                                || (sql.verb().equals("pragma") && !sql.text().contains("="))
                        ? READ
                        : WRITE;
        };
    }

    private static Access ofControl(SqlStatement sql) {
        return switch (sql.verb()) {
            case "begin" -> sql.mentions("immediate") || sql.mentions("exclusive") ? WRITE : NONE;
            case "commit", "end" -> COMMIT;
            case "rollback" -> sql.mentions("to") ? NONE : ROLLBACK;
            default -> NONE;
        };
    }
}

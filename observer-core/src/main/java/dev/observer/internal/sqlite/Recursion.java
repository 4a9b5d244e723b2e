package dev.observer.internal.sqlite;

import java.sql.SQLException;

/**
 * The pragma {@code recursive_triggers}, which makes REPLACE fire delete triggers. We switch it on while the
 * application has no trigger that it could affect, and show the application its own setting.
 */
final class Recursion {

    static final String PRAGMA = "recursive_triggers";

    private final Native sql;
    private boolean theirs;
    private boolean forced;

    Recursion(Native sql) {
        this.sql = sql;
    }

    boolean isOnAnyway() {
        return theirs;
    }

    void readTheirs() throws SQLException {
        theirs = sql.query("PRAGMA " + PRAGMA).get(0).number(0) != 0;
    }

    void force(boolean on) throws SQLException {
        if (forced != on && !theirs) {
            sql.run("PRAGMA " + PRAGMA + " = " + on);
            forced = on;
        }
    }
}

package dev.observer.internal.sqlite.driver;

import java.sql.SQLException;

/**
 * The pragma {@code recursive_triggers}, which makes REPLACE fire delete triggers. We switch it on while the
 * application has no trigger that it could affect, and show the application its own setting.
 */
public final class RecursiveTriggers {

    public static final String PRAGMA = "recursive_triggers";

    private final RawConnection sql;
    private boolean theirs;
    private boolean forced;

    public RecursiveTriggers(RawConnection sql) {
        this.sql = sql;
    }

    public boolean isOnAnyway() {
        return theirs;
    }

    public void readTheirs() throws SQLException {
        theirs = sql.query("PRAGMA " + PRAGMA).get(0).number(0) != 0;
    }

    public void force(boolean on) throws SQLException {
        if (forced != on && !theirs) {
            sql.run("PRAGMA " + PRAGMA + " = " + on);
            forced = on;
        }
    }
}

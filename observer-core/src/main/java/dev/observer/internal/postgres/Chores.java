package dev.observer.internal.postgres;

import dev.observer.internal.concurrent.Deadline;
import dev.observer.internal.config.Settings;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.stream.Stream;

/** The work that recurs beside reading: renewing claims, checking the schema and pruning the log. */
final class Chores {

    private static final Duration BETWEEN_PRUNING_BATCHES = Duration.ofMillis(10);

    private final Settings settings;
    private final Mender mender;
    private final LogCursor cursor;
    private final Duration upkeepInterval;
    private Deadline nextRenewal;
    private Deadline nextCheck;
    private Deadline nextPruning;

    Chores(Settings settings, Mender mender, LogCursor cursor) {
        this.settings = settings;
        this.mender = mender;
        this.cursor = cursor;
        this.upkeepInterval = settings.log().upkeepInterval();
        this.nextRenewal = Deadline.after(upkeepInterval);
        this.nextCheck = Deadline.after(settings.schemaCheckInterval());
        this.nextPruning = Deadline.after(upkeepInterval);
    }

    Deadline next() {
        return Stream.of(nextRenewal, nextCheck, nextPruning)
                .min(Comparator.comparingLong(Deadline::nanosLeft))
                .orElseThrow();
    }

    /** Each is put off before it runs, so that one which keeps failing does not keep the reader from reading. */
    void runDue(Queries queries) throws SQLException {
        if (nextRenewal.hasPassed()) {
            nextRenewal = Deadline.after(upkeepInterval);
            mender.renewClaims(queries);
        }
        if (nextCheck.hasPassed()) {
            checkSchema(queries);
        }
        if (nextPruning.hasPassed()) {
            nextPruning = Deadline.after(upkeepInterval);
            if (Queries.first(queries.write(
                    "SELECT @schema@.prune(?::interval, ?::interval)",
                    row -> row.getBoolean(1),
                    settings.log().retention().toString(),
                    settings.log().maxAge().toString()))) {
                nextPruning = Deadline.after(BETWEEN_PRUNING_BATCHES);
            }
        }
    }

    void checkSchema(Queries queries) throws SQLException {
        try {
            cursor.report(
                    mender.check(queries),
                    "its triggers are missing or outdated, and the application may not mend them");
        } finally {
            nextCheck = Deadline.after(settings.schemaCheckInterval());
        }
    }

    /** After an outage our claims may have lapsed, and must be renewed before any check removes their triggers. */
    void renewSoon() {
        nextRenewal = Deadline.after(Duration.ZERO);
    }
}

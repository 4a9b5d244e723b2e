package dev.observer.internal.log;

import dev.observer.internal.config.Settings;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** The work that recurs beside reading: renewing claims, checking the schema and pruning the log, in that order. */
final class LogMaintenance {

    private static final Duration BETWEEN_PRUNING_BATCHES = Duration.ofMillis(10);

    private final LogDriver driver;
    private final Duration interval;
    private final Duration schemaCheckInterval;
    private final Consumer<List<TableName>> uncaptured;
    private Deadline nextRenewal;
    private Deadline nextCheck;
    private Deadline nextPruning;

    LogMaintenance(LogDriver driver, Settings settings, Consumer<List<TableName>> uncaptured) {
        this.driver = driver;
        this.interval = settings.log().maintenanceInterval();
        this.schemaCheckInterval = settings.schemaCheckInterval();
        this.uncaptured = uncaptured;
        this.nextRenewal = Deadline.after(interval);
        this.nextCheck = Deadline.after(schemaCheckInterval);
        this.nextPruning = Deadline.after(interval);
    }

    Deadline next() {
        return Stream.of(nextRenewal, nextCheck, nextPruning)
                .min(Comparator.comparingLong(Deadline::nanosLeft))
                .orElseThrow();
    }

    /** Each is put off even if it fails, so that one which keeps failing does not keep the reader from reading. */
    void runDue() throws SQLException {
        if (nextRenewal.hasPassed()) {
            nextRenewal = Deadline.after(interval);
            driver.renewClaims();
        }
        if (nextCheck.hasPassed()) {
            try {
                uncaptured.accept(driver.checkSchema());
            } finally {
                nextCheck = Deadline.after(schemaCheckInterval);
            }
        }
        if (nextPruning.hasPassed()) {
            nextPruning = Deadline.after(interval);
            if (driver.prune()) {
                nextPruning = Deadline.after(BETWEEN_PRUNING_BATCHES);
            }
        }
    }

    /** After an outage our claims may have lapsed, and must be renewed before any check removes their triggers. */
    void renewSoon() {
        nextRenewal = Deadline.after(Duration.ZERO);
    }

    void checkSoon() {
        nextCheck = Deadline.after(Duration.ZERO);
    }
}

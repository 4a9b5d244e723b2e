package dev.observer.internal.sqlite.session;

import dev.observer.internal.sqlite.catalog.ConnectionCatalog;
import dev.observer.internal.sqlite.change.CommitSequencer;
import dev.observer.internal.sqlite.driver.RestoreDetector;
import dev.observer.internal.sqlite.trigger.TriggerInstaller;
import java.sql.SQLException;

/** Reports a gap when a backup has been restored through one connection. */
final class RestoreReporter {

    private final RestoreDetector restores;
    private final CommitSequencer sequencer;
    private final ConnectionCatalog databases;
    private final TriggerInstaller installer;
    private final CommitPath commitPath;

    RestoreReporter(
            RestoreDetector restores,
            CommitSequencer sequencer,
            ConnectionCatalog databases,
            TriggerInstaller installer,
            CommitPath commitPath) {
        this.restores = restores;
        this.sequencer = sequencer;
        this.databases = databases;
        this.installer = installer;
        this.commitPath = commitPath;
    }

    /** The application has got hold of the driver's connection, which can restore a backup unseen. */
    void watch() throws SQLException {
        notice();
        restores.watch();
    }

    boolean isWatching() {
        return restores.isWatching();
    }

    void stopWatching() throws SQLException {
        restores.stopWatching();
    }

    boolean notice() throws SQLException {
        // A stored log shows by itself that it was rewound.
        boolean restored = restores.wasRestored() && !commitPath.isDurable();
        if (restored) {
            report();
        }
        return restored;
    }

    void report() throws SQLException {
        installer.remove(trigger -> true);
        sequencer.publish(
                sequencer.ticket(),
                collector -> collector.gap(databases.publishedTables(), "the database was restored from a backup"));
    }
}

package dev.observer.internal.durable;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.entry.Chunk;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.selection.Selection;
import dev.observer.internal.state.Backfill;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.Declaration;
import dev.observer.internal.state.DeclarationTable;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/**
 * Keeps one consumer's row in step with how this instance declares it.
 *
 * <p>The declaration of the last application to become ready is the stored one, and only instances that share it run the consumer. The others
 * stand by. If nobody has held the lease for a while, as after a deploy that was abandoned, one of them puts its own back.
 */
final class ConsumerRegistration {

    private static final Log LOG = LogFactory.getLog(ConsumerRegistration.class);

    /** An instance that may run the consumer takes a free lease within a second. */
    private static final Duration BETWEEN_PROBES = Duration.ofMillis(1500);

    private static final int VACANT_PROBES = 3;
    private static final Duration STANDBY_READING_AGE = Duration.ofMillis(500);
    private static final String OTHER_DESTINATION = "another url, source-id or exclude-columns";

    private final ConsumerSpec spec;
    private final Declaration own;
    private final Storage storage;
    private final ConsumerRows rows;
    private final ConsumerLease lease;
    private final Selection configured;
    private final Supplier<Selection> selection;

    /** The log's epoch when the row was last there; null before that, and once the consumer has been removed. */
    private @Nullable Long epoch;

    private @Nullable Backfill backfill;

    /** Whether this declaration waits for its application to be ready. */
    private volatile boolean proposed;

    private boolean warned;
    private @Nullable Deadline nextProbe;
    private int vacantProbes;

    /** The token that those probes were made under. Another means that an instance has registered or run the consumer since. */
    private long probedToken;

    /** When it last read its row by itself, by {@link System#nanoTime()}. It goes by no shared reading that is older. */
    private long lookedUpAt = System.nanoTime();

    ConsumerRegistration(
            ConsumerSpec spec,
            Storage storage,
            ConsumerRows rows,
            ConsumerLease lease,
            Selection configured,
            Supplier<Selection> selection) {
        this.selection = selection;
        this.rows = rows;
        this.configured = configured;
        this.spec = spec;
        this.own = Declaration.of(spec);
        this.storage = storage;
        this.lease = lease;
    }

    void propose(boolean waiting) {
        proposed = waiting;
    }

    /** The chunks without what the release before this one has handled. */
    List<Chunk> withoutHandled(List<Chunk> chunks, LogPosition cursor) {
        return backfill == null || !backfill.end().covers(cursor) ? chunks : backfill.without(chunks);
    }

    /** The consumer's record, if this instance may run it now. */
    @Nullable
    ConsumerRecord takeOver() throws SQLException {
        if (onlyLacksLease() || !storage.log().exists()) {
            return null;
        }
        // The row is looked at again after each repair.
        for (int attempt = 0; attempt < 3; attempt++) {
            ConsumerRecord takenOver = lease.isHeld() ? storage.leases().takeOver(spec.name()) : null;
            ConsumerTable.Lookup found = lookUp();
            ConsumerRecord stored = found.record();
            if (!(stored == null
                    ? restore(found.epoch())
                    : (stored.declaration().sameAs(own) && hasOwnDestination()) ? resume(stored) : standBy(stored))) {
                return takenOver != null && lease.isHeld() && takenOver.equals(stored) ? takenOver : null;
            }
        }
        return null;
    }

    /** Whether another instance runs the consumer as this one declares it, which leaves nothing to repair. */
    private boolean onlyLacksLease() throws SQLException {
        if (lease.isHeld()
                || !lease.isWanted()
                || nextProbe != null
                || !spec.destination().isEmpty()) {
            return false;
        }
        ConsumerRecord stored = ownRow(readingAfter(System.nanoTime() - STANDBY_READING_AGE.toNanos()));
        return stored != null && stored.declaration().sameAs(own);
    }

    private boolean hasOwnDestination() throws SQLException {
        return spec.destination().isEmpty()
                || storage.consumers()
                        .note(spec.name(), ConsumerTable.Note.DESTINATION)
                        .map(spec.destination()::equals)
                        .orElse(true);
    }

    /** The rows as they were at some time after this moment of {@link System#nanoTime()}. */
    ConsumerRows.Reading readingAfter(long moment) throws SQLException {
        return rows.after(moment - lookedUpAt > 0 ? moment : lookedUpAt);
    }

    /** Whether the record was still this instance's to save. */
    boolean isValid(ConsumerRecord record, ConsumerRows.Reading reading) {
        ConsumerRecord stored = ownRow(reading);
        return stored != null
                && stored.hasVersionOf(record)
                && stored.declaration().sameAs(own);
    }

    private @Nullable ConsumerRecord ownRow(ConsumerRows.Reading reading) {
        ConsumerTable.Rows all = reading.rows();
        return all == null
                ? null
                : noted(new ConsumerTable.Lookup(all.epoch(), all.records().get(spec.name())))
                        .record();
    }

    private ConsumerTable.Lookup lookUp() throws SQLException {
        ConsumerTable.Lookup found = storage.consumers().lookUp(spec.name());
        lookedUpAt = System.nanoTime();
        return noted(found);
    }

    private ConsumerTable.Lookup noted(ConsumerTable.Lookup found) {
        if (found.record() != null) {
            epoch = found.epoch();
        }
        return found;
    }

    /** A row that went with the whole log is put back, at a place that will show as a gap. */
    private boolean restore(long present) throws SQLException {
        Long former = epoch;
        if (former == null) {
            return false;
        }
        if (former == present) {
            LOG.warn(
                    "Durable consumer \"" + spec.name()
                            + "\" was removed, and gets no more changes. This instance still declares it, so it starts anew at the next start-up.");
            epoch = null;
            return false;
        }
        storage.declarations().introduce(spec, LogPosition.after(former, 0));
        return true;
    }

    private boolean resume(ConsumerRecord stored) throws SQLException {
        boolean stoodBy = nextProbe != null;
        nextProbe = null;
        warned = false;
        lease.want(true);

        DeclarationTable.History history =
                lease.isHeld() ? storage.declarations().history(spec.name()) : null;
        if (history == null) {
            return stoodBy;
        }
        backfill = history.backfill();
        String excluded = StringUtils.collectionToCommaDelimitedString(configured.excluded());
        if (history.replaced().isEmpty() && history.excludedTables().equals(excluded)) {
            return stoodBy;
        }
        new TableHandover(storage, selection.get(), stored, history).settle(excluded);
        return true;
    }

    private boolean standBy(ConsumerRecord stored) throws SQLException {
        lease.want(false);

        if (nextProbe == null || stored.token() != probedToken) {
            probedToken = stored.token();
            vacantProbes = 0;
        } else if (!nextProbe.hasPassed()) {
            return false;
        } else {
            warnOnce(stored);
            vacantProbes = lease.isVacant() ? vacantProbes + 1 : 0;
        }
        nextProbe = Deadline.after(BETWEEN_PROBES);
        if (vacantProbes < VACANT_PROBES) {
            return false;
        }
        LOG.warn("No instance runs durable consumer \"" + spec.name() + "\" with " + describe(stored.declaration())
                + " any more, so this one goes on with " + own + ".");
        storage.declarations().replace(spec);
        return true;
    }

    private String describe(Declaration stored) {
        return stored.sameAs(own) ? OTHER_DESTINATION : "the tables " + stored;
    }

    private void warnOnce(ConsumerRecord stored) {
        if (!warned && !proposed) {
            warned = true;
            LOG.warn(
                    "Durable consumer \"" + spec.name() + "\" has the tables " + own + " here, but "
                            + (stored.declaration().sameAs(own) ? OTHER_DESTINATION : stored.declaration())
                            + " on an instance that started later. This instance leaves it to that one. That is as it should be during a deploy; if these are two applications, give each its own name.");
        }
    }
}

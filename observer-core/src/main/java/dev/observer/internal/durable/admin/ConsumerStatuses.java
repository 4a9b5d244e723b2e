package dev.observer.internal.durable.admin;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.durable.ConsumerLease;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.durable.Warning;
import dev.observer.internal.entry.LogPosition;
import dev.observer.internal.schema.Naming;
import dev.observer.internal.schema.TableName;
import dev.observer.internal.selection.TableFilter;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.ConsumerTable;
import dev.observer.internal.state.DeadLetters;
import dev.observer.internal.state.InboxTable;
import dev.observer.internal.state.SnapshotCursor;
import dev.observer.internal.state.Storage;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts each consumer's status together from its row, the log and the leases. */
final class ConsumerStatuses {

    private final Consumers local;
    private final LogTimes times;
    private final Function<List<TableFilter>, List<String>> unheard;

    /** {@code unheard} gives a sentence for each of the filters' tables that is not observed. */
    ConsumerStatuses(Consumers local, LogTimes times, Function<List<TableFilter>, List<String>> unheard) {
        this.unheard = unheard;
        this.local = local;
        this.times = times;
    }

    private record Status(
            String name,
            DurableConsumers.State state,
            @Nullable String reason,
            long lag,
            long deadLetters,
            @Nullable Position position,
            Duration age,
            @Nullable String instance,
            boolean stalled,
            DurableConsumers.@Nullable SnapshotProgress snapshot)
            implements DurableConsumers.Status {}

    private record TableProgress(String table, long rowsSent, long rowsEstimated)
            implements DurableConsumers.SnapshotProgress {}

    /** The stored records, or this instance's own where it runs the consumer, since those may be newer. */
    List<ConsumerRecord> records(Storage storage) throws SQLException {
        Map<String, ConsumerRecord> own = new HashMap<>();
        local.runners().forEach(runner -> runner.record().ifPresent(record -> own.put(record.name(), record)));
        return storage.consumers().all().stream()
                .map(stored -> Optional.ofNullable(own.get(stored.name()))
                        .filter(stored::hasVersionOf)
                        .orElse(stored))
                .toList();
    }

    List<DurableConsumers.Status> of(Storage storage, List<ConsumerRecord> records, LogPosition head)
            throws SQLException {
        Map<String, String> holders = storage.leases()
                .holders(records.stream()
                        .flatMap(record -> Stream.of(record.name(), ConsumerLease.stalled(record.name())))
                        .toList());
        Map<String, String> warnings = storage.consumers().notes(ConsumerTable.Note.WARNING);
        Set<String> stalledHere = local.stalled();
        List<DurableConsumers.Status> all = new ArrayList<>();
        for (ConsumerRecord record : records) {
            String name = record.name();
            long letters = DeadLetters.of(storage, name).count();
            boolean stalled = stalledHere.contains(name) || holders.containsKey(ConsumerLease.stalled(name));
            if (ConsumerSpec.Kind.INBOX.reserves(name)) {
                InboxTable.Summary pending = storage.inbox().summary();
                ConsumerRecord shown = pending.failing() == 0 || record.state() != DurableConsumers.State.ACTIVE
                        ? record
                        : record.in(
                                DurableConsumers.State.RETRYING,
                                pending.failing() + " of its messages failed, and will be tried again");
                all.add(new Status(
                        name,
                        shown.state(),
                        shown.reason(),
                        pending.count(),
                        letters,
                        null,
                        ageOf(pending.since()),
                        holders.get(name),
                        stalled,
                        null));
            } else {
                long lag = head.transaction()
                        - (record.position().epoch() == head.epoch()
                                ? record.position().passed()
                                : 0);
                all.add(new Status(
                        name,
                        record.state(),
                        reason(record, warnings.get(name)),
                        Math.max(0, lag),
                        letters,
                        record.isAtCursor() ? record.position().position() : null,
                        ageOf(times.oldestUnhandled(storage.log(), record, head)),
                        holders.get(name),
                        stalled,
                        progress(record.stale().snapshot(), storage.log().naming())));
            }
        }
        return all;
    }

    private static @Nullable TableProgress progress(@Nullable SnapshotCursor snapshot, Naming naming) {
        if (snapshot == null || snapshot.tables().isEmpty()) {
            return null;
        }
        TableName table = snapshot.tables()
                .get(Math.min(snapshot.finished().size(), snapshot.tables().size() - 1));
        return new TableProgress(
                table.schema().equals(naming.defaultSchema()) ? table.table() : table.schema() + "." + table.table(),
                snapshot.rowsSent(),
                snapshot.rowsEstimated());
    }

    private @Nullable String reason(ConsumerRecord record, @Nullable String warning) {
        String reason = record.reason() == null && (warning == null || Warning.isNotice(warning))
                ? unheardTables(record.name())
                : record.reason();
        return reason == null ? warning : warning == null ? reason : reason.replaceFirst("\\.?$", ". Also, ") + warning;
    }

    private @Nullable String unheardTables(String consumer) {
        List<String> reasons = local.declared().stream()
                .filter(spec -> spec.name().equals(consumer))
                .flatMap(spec -> unheard.apply(spec.tables()).stream())
                .toList();
        return reasons.isEmpty() ? null : String.join(" ", reasons);
    }

    /** At least a millisecond if something waits, since the database's clock may be ahead of ours. */
    private static Duration ageOf(@Nullable Instant oldest) {
        return oldest == null
                ? Duration.ZERO
                : Duration.ofMillis(Math.max(1, System.currentTimeMillis() - oldest.toEpochMilli()));
    }
}

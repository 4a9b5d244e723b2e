package dev.observer.internal.durable.admin;

import dev.observer.internal.config.ConsumerSpec;
import dev.observer.internal.durable.ConsumerLease;
import dev.observer.internal.durable.Consumers;
import dev.observer.internal.state.ConsumerRecord;
import dev.observer.internal.state.Storage;
import dev.observer.internal.support.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/** Notices the consumers that no instance has run for {@code observer.consumers.stalled-after}. */
public final class UnattendedConsumers {

    private static final Log LOG = LogFactory.getLog(UnattendedConsumers.class);

    private final Consumers local;
    private final Duration timeout;
    private final Map<String, Deadline> overdueAt = new ConcurrentHashMap<>();
    private final Set<String> warned = new HashSet<>();

    public UnattendedConsumers(Consumers local, Duration timeout) {
        this.local = local;
        this.timeout = timeout;
    }

    public boolean contains(String consumer) {
        Deadline deadline = overdueAt.get(consumer);
        return deadline != null && deadline.hasPassed();
    }

    /** For one thread, several times within the timeout. */
    public void check(Storage storage) throws SQLException {
        List<String> names =
                storage.consumers().all().stream().map(ConsumerRecord::name).toList();
        Map<String, String> holders = storage.leases()
                .holders(names.stream()
                        .flatMap(name -> Stream.of(name, ConsumerLease.excluded(name)))
                        .toList());
        Set<String> idle =
                names.stream().filter(name -> !holders.containsKey(name)).collect(Collectors.toSet());
        overdueAt.keySet().retainAll(idle);
        warned.retainAll(idle);
        Set<String> declared = local.declared().stream().map(ConsumerSpec::name).collect(Collectors.toSet());
        for (String name : idle) {
            overdueAt.putIfAbsent(name, Deadline.after(timeout));
            if (contains(name)
                    && !declared.contains(name)
                    && !holders.containsKey(ConsumerLease.excluded(name))
                    && warned.add(name)) {
                LOG.warn("No instance has run durable consumer \"" + name + "\" for " + timeout.toMillis()
                        + "ms, and none that is running declares it. The log keeps its changes for up to observer.log.max-age."
                        + " If it is gone for good, call DurableConsumers.remove(\"" + name
                        + "\"), or DELETE /actuator/observer/" + name + ".");
            }
        }
    }
}

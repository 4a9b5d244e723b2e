package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.support.PostgresServer;
import java.io.IOException;
import java.util.List;

/** PostgreSQL with capture by logical decoding. */
final class LogicalSite extends PostgresSite {
    private static final String CAPTURE = "observer.postgres.capture=";
    private static final String LOST_SLOT = "replication slot was lost";

    private String capture = "logical";

    LogicalSite() throws IOException {
        super(PostgresServer.LOGICAL_SETTINGS);
        database().allowReplication(database().name());
    }

    @Override
    public String name() {
        return "postgres-logical";
    }

    @Override
    public List<String> settings() {
        return List.of(CAPTURE + capture);
    }

    /** A restored database may lack the slot, or have one that does not fit it. */
    @Override
    public List<Fault> faults() {
        return super.faults().stream()
                .map(fault -> new Fault(fault.name(), service -> {
                    awaitMode("on");
                    Cause cause = fault.strike().on(service);
                    return cause.isRestore() ? cause.orFor(LOST_SLOT) : cause;
                }))
                .toList();
    }

    @Override
    List<Fault> faultsOfCapture() {
        Fault move = new Fault("move the relay", LogicalSite::moveRelay);
        return List.of(
                move.then(new Fault("kill it", ProcessFaults::kill)),
                move.then(new Fault("freeze it", ProcessFaults::freeze)),
                new Fault("switch to triggers and back", this::switchModes),
                new Fault("drop the slot", this::dropSlot));
    }

    /** An instance that is set to triggers leaves the relay to the other JVM. */
    private static Cause moveRelay(Service service) throws Exception {
        service.restart(CAPTURE + "triggers");
        service.restart();
        service.progress(1000);
        return Cause.NONE;
    }

    /** Each switch takes place among the writers. */
    private Cause switchModes(Service service) throws Exception {
        for (String mode : List.of("triggers", "logical")) {
            capture = mode;
            if (mode.equals("triggers")) {
                service.restart();
            }
            service.peer().stop();
            service.startPeer();
            if (mode.equals("logical")) {
                service.restart();
            }
            awaitMode(mode.equals("logical") ? "on" : "off");
            service.progress(1000);
        }
        return Cause.NONE;
    }

    private void awaitMode(String state) {
        String query = "SELECT coalesce((SELECT state FROM observer.relay), 'off'), (facts).streamed IS TRUE"
                + " FROM observer.watched WHERE relation = 'w'::regclass";
        Waits.until(() -> assertThat(
                        database().jdbc().query(query, (row, number) -> row.getString(1) + " " + row.getBoolean(2)))
                .containsExactly(state + " " + state.equals("on")));
    }

    private Cause dropSlot(Service service) {
        Waits.until(() -> assertThat(
                        database()
                                .admin()
                                .queryForList(
                                        "SELECT pg_terminate_backend(active_pid), pg_sleep(0.02), pg_drop_replication_slot(slot_name) FROM pg_replication_slots"))
                .isNotEmpty());
        database().execute(service.quietUpdate());
        return Cause.requiring(LOST_SLOT, Cause.ALL);
    }
}

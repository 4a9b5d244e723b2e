package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.support.TestApp;
import java.time.Instant;
import java.util.List;

/** What an operator does to the durable consumers. */
final class OperatorFaults {
    private static final List<String> CONSUMERS = List.of(Oracle.LEDGER, Oracle.INDEX, Oracle.HOOK, Oracle.REPLICA);

    static final Fault PAUSE = new Fault("pause and resume", OperatorFaults::pause);
    static final Fault REWIND = new Fault("rewind", OperatorFaults::rewind);
    static final Fault RESNAPSHOT = new Fault("resnapshot", service -> resnapshot(service));
    static final Fault RESNAPSHOT_TABLE = new Fault("resnapshot one table", service -> resnapshot(service, "w"));
    static final Fault SKIP = new Fault("skip a poison event, and retry it", OperatorFaults::skip);
    static final Fault PRUNE = new Fault("prune past the readers", OperatorFaults::prune);

    static final List<Fault> ALL = List.of(PAUSE, REWIND, RESNAPSHOT, RESNAPSHOT_TABLE, SKIP, PRUNE);

    private OperatorFaults() {}

    private static Cause pause(Service service) {
        CONSUMERS.forEach(service.app().consumers()::pause);
        service.progress(2000);
        CONSUMERS.forEach(service.app().consumers()::resume);
        return Cause.NONE;
    }

    private static Cause rewind(Service service) throws Exception {
        Position position = service.app().status(Oracle.HOOK).position();
        Instant time = Instant.now();
        // MySQL knows the time of a change only to the second.
        Thread.sleep(1000);
        service.progress(500);
        service.settle();
        long repeated = service.oracle().repeatedChanges();
        if (service.random().nextBoolean()) {
            service.app().consumers().rewind(Oracle.HOOK, position);
        } else {
            service.app().consumers().rewind(Oracle.HOOK, time);
        }
        service.settle();
        assertThat(service.oracle().repeatedChanges()).as("changes sent again").isGreaterThan(repeated);
        return Cause.NONE;
    }

    private static Cause resnapshot(Service service, String... tables) {
        service.app().consumers().resnapshot(Oracle.INDEX, tables);
        service.app().consumers().resnapshot(Oracle.REPLICA, tables);
        return Cause.SNAPSHOT;
    }

    private static Cause skip(Service service) throws Exception {
        DurableConsumers consumers = service.app().consumers();
        Trouble.POISON.during(service.folder(), () -> {
            service.app().execute(service.quietUpdate());
            Patience.until(() -> consumers.skip(Oracle.HOOK));
            Patience.until(() -> assertThat(consumers.deadLetters(Oracle.HOOK)).hasSize(1));
        });
        consumers.retry(Oracle.HOOK, consumers.deadLetters(Oracle.HOOK).get(0).id());
        return Cause.NONE;
    }

    /** An instance with a short {@code max-age} joins while no reader moves. The live one may have read ahead far enough. */
    private static Cause prune(Service service) throws Exception {
        TestApp app = service.app();
        CONSUMERS.forEach(app.consumers()::pause);
        Trouble.HANG_LIVE.during(service.folder(), () -> {
            service.progress(5000);
            Position unread = app.observer().currentPosition();
            try (TestApp ignored = service.launch("observer.log.retention=100ms", "observer.log.max-age=200ms")) {
                Patience.until(
                        () -> assertThat(app.observer().changesSince(unread, 1).tooOld())
                                .as("pruned")
                                .isTrue());
            }
        });
        CONSUMERS.forEach(app.consumers()::resume);
        return new Cause("fell behind", Cause.ALL, Cause.DURABLE);
    }
}

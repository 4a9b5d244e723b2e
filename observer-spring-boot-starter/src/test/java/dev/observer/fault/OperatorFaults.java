package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.DurableConsumers;
import dev.observer.Position;
import dev.observer.support.TestApp;
import java.time.Instant;
import java.util.List;
import java.util.UUID;

/** What an operator does to the durable consumers. */
final class OperatorFaults {
    static final Fault PAUSE = new Fault("pause and resume", OperatorFaults::pause);
    static final Fault REWIND = new Fault("rewind", OperatorFaults::rewind);
    static final Fault RESNAPSHOT = new Fault("resnapshot", service -> resnapshot(service));
    static final Fault RESNAPSHOT_TABLE = new Fault("resnapshot one table", service -> resnapshot(service, "w"));
    static final Fault SKIP = new Fault("skip a poison event, and retry it", OperatorFaults::skip);
    static final Fault REJECT = new Fault("reject messages, and retry the dead letters", OperatorFaults::reject);
    static final Fault PRUNE = new Fault("prune past the readers", OperatorFaults::prune);

    static final List<Fault> ALL = List.of(PAUSE, REWIND, RESNAPSHOT, RESNAPSHOT_TABLE, SKIP, REJECT, PRUNE);

    private OperatorFaults() {}

    private static Cause pause(Service service) {
        Oracle.CONSUMERS.forEach(service.app().consumers()::pause);
        service.progress(2000);
        Oracle.CONSUMERS.forEach(service.app().consumers()::resume);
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
        Problem.POISON.during(service.folder(), () -> {
            service.app().execute(service.quietUpdate());
            Waits.until(() -> consumers.skip(Oracle.HOOK));
            Waits.until(() -> assertThat(consumers.deadLetters(Oracle.HOOK)).hasSize(1));
        });
        consumers.retry(Oracle.HOOK, consumers.deadLetters(Oracle.HOOK).get(0).id());
        return Cause.NONE;
    }

    private static Cause reject(Service service) throws Exception {
        List<String> names = List.of(MessageOracle.MAIL, MessageOracle.PARALLEL, MessageOracle.INBOX);
        Problem.REJECT.during(service.folder(), () -> {
            // With a backlog, the latest value that is rejected is newer than the change that announces it.
            names.forEach(service.app().consumers()::pause);
            sendSome(service);
            names.forEach(service.app().consumers()::resume);
            Waits.until(() -> assertThat(names)
                    .allMatch(name -> service.app().status(name).deadLetters() > 0));
        });
        service.whileHeld(() -> {
            // The letters are then older than what has been delivered, and no call is about to be rejected.
            sendSome(service);
            Waits.until(() -> assertThat(names)
                    .allMatch(name -> service.app().status(name).lag() == 0));
            names.forEach(service.app().consumers()::retry);
            service.settle();
        });
        sendSome(service);
        return Cause.NONE;
    }

    private static void sendSome(Service service) {
        for (int i = 0; i < 3; i++) {
            Waits.until(() -> MessageWorkload.send(
                    service.app(),
                    MessageListeners.REJECTED_TOPIC,
                    true,
                    UUID.randomUUID().toString()));
        }
    }

    /** An instance with a short {@code max-age} joins while no reader moves. The live one may have read ahead far enough. */
    private static Cause prune(Service service) throws Exception {
        TestApp app = service.app();
        Oracle.CONSUMERS.forEach(app.consumers()::pause);
        Problem.HANG_LIVE.during(service.folder(), () -> {
            service.progress(5000);
            Position unread = app.observer().currentPosition();
            try (TestApp ignored = service.launch("observer.log.retention=100ms", "observer.log.max-age=200ms")) {
                Waits.until(
                        () -> assertThat(app.observer().changesSince(unread, 1).tooOld())
                                .as("pruned")
                                .isTrue());
            }
        });
        Oracle.CONSUMERS.forEach(app.consumers()::resume);
        return Cause.PRUNING;
    }
}

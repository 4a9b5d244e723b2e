package dev.observer.fault;

import java.time.Duration;
import java.util.List;

/** What happens to the JVM that runs the durable consumers. */
final class ProcessFaults {
    static final Fault KILL = new Fault("kill a JVM", service -> {
        handOver(service);
        return kill(service);
    });

    static final Fault FREEZE = new Fault("freeze a JVM", service -> {
        handOver(service);
        return freeze(service);
    });

    static final Fault RESTART = new Fault("restart a JVM", service -> {
        service.peer().stop();
        service.startPeer();
        return Cause.NONE;
    });

    static final List<Fault> ALL = List.of(KILL, FREEZE, RESTART);

    private ProcessFaults() {}

    static Cause kill(Service service) throws Exception {
        service.killPeer();
        service.progress(1000);
        // A JVM starts several times faster without the writers. RESTART has it start among them.
        service.whileHeld(service::startPeer);
        return Cause.NONE;
    }

    /** Often for longer than a lease lasts. */
    static Cause freeze(Service service) throws Exception {
        service.peer().freeze(Duration.ofMillis(service.random().nextInt(4000, 9000)));
        return Cause.NONE;
    }

    /** Leaves the other JVM with every consumer, and busy. */
    static void handOver(Service service) throws Exception {
        String here = ProcessHandle.current().pid() + "@";
        if (service.app().consumers().list().stream()
                .anyMatch(status -> String.valueOf(status.instance()).startsWith(here))) {
            service.restart("observer.consumers.exclude=*");
            service.restart();
        }
        service.progress(1000);
    }
}

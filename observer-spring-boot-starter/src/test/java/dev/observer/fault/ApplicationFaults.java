package dev.observer.fault;

import static org.assertj.core.api.Assertions.assertThat;

import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;

/** What goes wrong within an application. */
final class ApplicationFaults {
    static final Fault THROW = new Fault("make listeners throw", service -> {
        Problem.THROW.during(service.folder(), () -> service.progress(1000));
        return Cause.NONE;
    });

    static final Fault HANG = new Fault("make listeners hang", service -> {
        Problem.HANG.during(
                service.folder(), () -> Thread.sleep(service.random().nextInt(200, 800)));
        return Cause.NONE;
    });

    static final Fault EXHAUST_POOL = new Fault("exhaust the pool", ApplicationFaults::exhaustPool);

    static final Fault DROP_COLUMNS = new Fault("drop columns", ApplicationFaults::dropColumns);

    static final List<Fault> ALL = List.of(THROW, HANG, EXHAUST_POOL, DROP_COLUMNS);

    private ApplicationFaults() {}

    /** Those that the writers have added, and one of its own, so that there is always one. */
    private static Cause dropColumns(Service service) throws Exception {
        Waits.until(() -> Workload.addColumn(service.app(), service.random()));
        service.settle();
        Waits.until(() -> {
            for (String column : service.app()
                    .jdbc()
                    .queryForMap("SELECT * FROM w WHERE id = " + Oracle.QUIET_ROW)
                    .keySet()) {
                if (column.startsWith("extra")) {
                    service.app().execute("ALTER TABLE w DROP COLUMN " + column);
                }
            }
        });
        return Cause.requiring("schema change", Cause.DURABLE);
    }

    private static Cause exhaustPool(Service service) throws Exception {
        List<Connection> taken = new ArrayList<>();
        try {
            while (true) {
                taken.add(service.app().connect());
            }
        } catch (SQLTransientConnectionException exhausted) {
            assertThat(taken).isNotEmpty();
            // Long enough for those who asked after us to time out too.
            Thread.sleep(300);
        } finally {
            for (Connection connection : taken) {
                connection.close();
            }
        }
        return Cause.NONE;
    }
}

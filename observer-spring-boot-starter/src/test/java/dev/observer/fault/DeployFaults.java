package dev.observer.fault;

import dev.observer.support.TestApp;
import java.util.List;
import java.util.Set;

/** A release that adds the table {@code v} to two listeners starts beside the old one, whose instances write that table. */
final class DeployFaults {
    private static final String NEW_RELEASE = "fault.tables=w,v";
    private static final Set<String> CHANGED = Set.of(Oracle.LEDGER, Oracle.INDEX);

    private static final Cause RETURN = Cause.requiring("other tables", CHANGED);

    static final Fault DEPLOY = new Fault("deploy and roll back", DeployFaults::deploy);
    static final Fault ABANDON = new Fault("abandon a deploy and repeat it", DeployFaults::abandon);

    static final List<Fault> ALL = List.of(DEPLOY, ABANDON);

    private DeployFaults() {}

    private static Cause deploy(Service service) throws Exception {
        try (TestApp ignored = service.launch(NEW_RELEASE)) {
            writeAddedTable(service);
            service.check(ofAddedTable(service));
            return rollBack(service);
        }
    }

    /** The old instances take over and pass changes to the added table by, of which the new release must be told. */
    private static Cause abandon(Service service) throws Exception {
        try (TestApp ignored = service.launch(NEW_RELEASE)) {
            service.check(ofAddedTable(service));
        }
        writeAddedTable(service);
        service.settle();
        try (TestApp ignored = service.launch(NEW_RELEASE)) {
            service.check(RETURN);
            return rollBack(service);
        }
    }

    /** A table that a roll-back has left out returns with a gap. A new one comes without. */
    private static Cause ofAddedTable(Service service) {
        return service.deploysAgain() ? RETURN : Cause.SNAPSHOT;
    }

    /** Its ids are not those of {@code w}, so that one copy can hold both. */
    private static void writeAddedTable(Service service) {
        for (int id = 1000; id < 1005; id++) {
            service.app().jdbc().update("INSERT INTO v VALUES (?, 0)", id);
            service.progress(100);
        }
    }

    private static Cause rollBack(Service service) throws Exception {
        service.app().execute("DELETE FROM v");
        service.check(Cause.NONE);
        service.launch().close();
        return Cause.SNAPSHOT;
    }
}

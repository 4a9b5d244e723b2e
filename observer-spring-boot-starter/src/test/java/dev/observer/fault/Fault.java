package dev.observer.fault;

/** One thing that happens to a service, while its writers go on. */
record Fault(String name, boolean inShortForm, Strike strike) {

    interface Strike {
        /** Returns when the fault is over. The service need not have recovered by then. */
        Cause on(Service service) throws Exception;
    }

    static Fault of(String name, Strike strike) {
        return new Fault(name, true, strike);
    }

    /** One that only the long run has time for. */
    static Fault slow(String name, Strike strike) {
        return new Fault(name, false, strike);
    }

    /** This one must be no cause for alarm. The other strikes before the service has recovered from it. */
    Fault then(Fault next) {
        return slow(name + ", then " + next.name, service -> {
            strike.on(service);
            return next.strike.on(service);
        });
    }
}

package dev.observer.fault;

/** One thing that happens to a service, while its writers go on. */
record Fault(String name, Strike strike) {

    interface Strike {
        /** Returns when the fault is over. The service need not have recovered by then. */
        Cause on(Service service) throws Exception;
    }

    /** This one must be no cause for alarm. The other strikes before the service has recovered from it. */
    Fault then(Fault next) {
        return new Fault(name + ", then " + next.name, service -> {
            strike.on(service);
            return next.strike.on(service);
        });
    }
}

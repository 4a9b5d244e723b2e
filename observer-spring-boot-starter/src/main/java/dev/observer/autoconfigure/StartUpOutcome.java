package dev.observer.autoconfigure;

import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.context.event.ApplicationFailedEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationEvent;
import org.springframework.context.event.ContextRefreshedEvent;
import org.springframework.context.event.SmartApplicationListener;

/** Follows the application's start-up until it is ready or has failed. */
final class StartUpOutcome implements SmartApplicationListener {

    private final ApplicationContext context;
    private final Runnable whenReady;
    private volatile boolean refreshed;
    private volatile boolean ready;
    private volatile boolean failed;

    StartUpOutcome(ApplicationContext context, Runnable whenReady) {
        this.context = context;
        this.whenReady = whenReady;
    }

    @Override
    public boolean supportsEventType(Class<? extends ApplicationEvent> type) {
        return type == ContextRefreshedEvent.class
                || type == AvailabilityChangeEvent.class
                || type == ApplicationFailedEvent.class;
    }

    @Override
    public void onApplicationEvent(ApplicationEvent event) {
        if (event instanceof ContextRefreshedEvent own && context.equals(own.getApplicationContext())) {
            refreshed = true;
            // Only SpringApplication has runners, and says when they are done.
            if (!context.containsLocalBean("springApplicationArguments")) {
                becomeReady();
            }
        } else if (event instanceof AvailabilityChangeEvent<?> change
                && change.getState() == ReadinessState.ACCEPTING_TRAFFIC
                && refreshed) {
            becomeReady();
        } else if (event instanceof ApplicationFailedEvent own && context.equals(own.getApplicationContext())) {
            failed = true;
        }
    }

    private void becomeReady() {
        if (!ready) {
            whenReady.run();
            ready = true;
        }
    }

    /** To be asked as the context closes. A job that exits from within its runner was never ready, and has not failed. */
    boolean hasFailed() {
        return !ready && (failed || !refreshed);
    }

    @Override
    public boolean supportsAsyncExecution() {
        return false;
    }
}

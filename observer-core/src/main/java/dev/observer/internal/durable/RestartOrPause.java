package dev.observer.internal.durable;

import org.jspecify.annotations.Nullable;

/** Ends what a consumer is doing, without its being a failure. */
public final class RestartOrPause extends RuntimeException {

    private static final long serialVersionUID = 1L;

    private final @Nullable String obstacle;

    private RestartOrPause(@Nullable String obstacle) {
        super(obstacle, null, false, false);
        this.obstacle = obstacle;
    }

    /** It is stopping, is fenced, or has to start again from its cursor. */
    public static RestartOrPause restart() {
        return new RestartOrPause(null);
    }

    /** Something is in its way. It pauses, and looks again from time to time. */
    public static RestartOrPause pause(String obstacle) {
        return new RestartOrPause(obstacle);
    }

    @Nullable
    String obstacle() {
        return obstacle;
    }
}

package dev.observer.internal.support;

import org.jspecify.annotations.Nullable;

/** A setting that cannot work. The message names the setting, the cause and the remedy. */
public final class ConfigurationException extends IllegalArgumentException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String remedy;

    public ConfigurationException(String problem, String remedy) {
        this(problem, remedy, null);
    }

    public ConfigurationException(String problem, String remedy, @Nullable Throwable cause) {
        super(problem + " " + remedy, cause);
        this.problem = problem;
        this.remedy = remedy;
    }

    public String problem() {
        return problem;
    }

    public String remedy() {
        return remedy;
    }
}

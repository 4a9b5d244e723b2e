package dev.observer.benchmark;

import java.io.Serializable;

/** Takes figures in the database at a URL. It is serializable so that the {@link Baseline} can run it too. */
interface Job extends Serializable {

    double[] run(String url) throws Exception;

    /** Work for a writer and for whoever hears it. */
    interface Trial extends Serializable {
        double[] run(App writer, Counter listener) throws Exception;
    }

    /** One instance writes and hears. */
    static Job onOneInstance(Trial trial, String... settings) {
        return url -> {
            try (App app = new App(url, (Object[]) settings)) {
                return trial.run(app, app.counter());
            }
        };
    }

    /** The writer starts first, and so is the relay if there is one. */
    static Job onAnotherInstance(Trial trial, String... settings) {
        return url -> {
            try (App writer = new App(url, (Object[]) settings);
                    App listener = new App(url, (Object[]) settings)) {
                return trial.run(writer, listener.counter());
            }
        };
    }

    /** The writer does not have the starter. */
    static Job ofAnotherClient(Trial trial, String... settings) {
        return url -> {
            try (App writer = App.bare(url);
                    App listener = new App(url, (Object[]) settings)) {
                return trial.run(writer, listener.counter());
            }
        };
    }
}

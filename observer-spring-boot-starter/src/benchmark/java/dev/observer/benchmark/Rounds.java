package dev.observer.benchmark;

import java.util.Arrays;
import java.util.stream.IntStream;

/** The figures of several sides, which take turns so that the machine's moods fall on all alike. */
final class Rounds {
    private final double[][] figures;

    /** Gives one figure. */
    interface Side {
        double run() throws Exception;
    }

    interface Work {
        void run() throws Exception;
    }

    /** The warm-up rounds are not counted. Each round starts with another side. */
    Rounds(int warmUp, int rounds, Side... sides) throws Exception {
        figures = new double[sides.length][rounds];
        for (int round = -warmUp; round < rounds; round++) {
            for (int turn = 0; turn < sides.length; turn++) {
                int side = Math.floorMod(round + turn, sides.length);
                figures[side][Math.max(0, round)] = sides[side].run();
            }
        }
    }

    static double seconds(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    double median(int side) {
        return percentile(figures[side], 0.5);
    }

    /** The median of each round's own ratio. */
    double ratio(int side, int to) {
        return percentile(
                IntStream.range(0, figures[side].length)
                        .mapToDouble(round -> figures[side][round] / figures[to][round])
                        .toArray(),
                0.5);
    }

    static double percentile(double[] values, double share) {
        return Arrays.stream(values).sorted().toArray()[(int) (share * (values.length - 1) + 0.5)];
    }
}

package dev.observer.benchmark;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The figures of several sides, which take turns so that the machine's moods fall on all alike. */
final class Rounds {

    /** By side, round and figure. */
    private final double[][][] figures;

    private final int figure;

    /** Gives one figure. */
    interface Side {
        double run() throws Exception;
    }

    interface Work {
        void run() throws Exception;
    }

    /** The warm-up rounds are not counted. Each round starts with another side. */
    Rounds(int warmUp, int rounds, List<Callable<double[]>> sides) throws Exception {
        this(new double[sides.size()][rounds][], 0);
        for (int round = -warmUp; round < rounds; round++) {
            for (int turn = 0; turn < sides.size(); turn++) {
                int side = Math.floorMod(round + turn, sides.size());
                figures[side][Math.max(0, round)] = sides.get(side).call();
            }
        }
    }

    Rounds(int warmUp, int rounds, Side... sides) throws Exception {
        this(
                warmUp,
                rounds,
                Stream.of(sides)
                        .<Callable<double[]>>map(side -> () -> new double[] {side.run()})
                        .toList());
    }

    private Rounds(double[][][] figures, int figure) {
        this.figures = figures;
        this.figure = figure;
    }

    /** Another of the figures that each side gave. */
    Rounds figure(int index) {
        return new Rounds(figures, index);
    }

    static double seconds(Work work) throws Exception {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e9;
    }

    double median(int side) {
        return median(IntStream.range(0, figures[side].length)
                .mapToDouble(round -> at(side, round))
                .toArray());
    }

    /** The median of each round's own ratio. */
    double ratio(int side, int to) {
        return median(IntStream.range(0, figures[side].length)
                .mapToDouble(round -> at(side, round) / at(to, round))
                .toArray());
    }

    private double at(int side, int round) {
        return figure < figures[side][round].length ? figures[side][round][figure] : Double.NaN;
    }

    static double median(double[] values) {
        return Arrays.stream(values).sorted().toArray()[values.length / 2];
    }
}

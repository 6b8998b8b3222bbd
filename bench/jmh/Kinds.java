package bench;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.filters.bloomfilter.BloomFilter;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.tdigest.TDigestDouble;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.UpdateSketch;
import org.openjdk.jmh.annotations.*;

/**
 * Times DataSketches as bench/time_kinds.cpp times ours. An update run makes a sketch, fills it and
 * writes it; a merge run unites eight and writes the result.
 */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 6, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 3, time = 300, timeUnit = TimeUnit.MILLISECONDS)
@Fork(value = 1, jvmArgs = {"-Xms2g", "-Xmx2g", "-XX:+UseSerialGC"})
public class Kinds {
  static final int PARTS = 8;

  @Param({"distinct", "quantile", "topk", "set", "bloom", "tdigest"})
  public String kind;

  @Param({"500", "3000000"})
  public int count;

  /** How one kind makes a part's items, sketches them, unites sketches, and writes one. */
  record Steps<I, S>(
      Function<Integer, I> items,
      Function<I, S> fill,
      Function<List<S>, S> unite,
      Function<S, byte[]> write) {}

  long random(int part, int i) {
    long x = (long) part * count + i + 1;
    x = (x ^ x >>> 33) * 0xff51afd7ed558ccdL;
    x = (x ^ x >>> 33) * 0xc4ceb9fe1a85ec53L;
    return x ^ x >>> 33;
  }

  // As bytes, which spares the library from encoding them.
  byte[][] addresses(int part) {
    return IntStream.range(0, count)
        .mapToLong(i -> random(part, i))
        .mapToObj(x -> (x & 255) + "." + (x >> 8 & 255) + "." + (x >> 16 & 255) + "." + (x >> 24 & 255))
        .map(text -> text.getBytes(StandardCharsets.UTF_8))
        .toArray(byte[][]::new);
  }

  String[] paths(int part) {
    return IntStream.range(0, count)
        .mapToLong(i -> random(part, i))
        .mapToObj(x -> "/page/" + ((x & 0xffff) >> (x >>> 60)))
        .toArray(String[]::new);
  }

  double[] numbers(int part) {
    return IntStream.range(0, count)
        .mapToDouble(i -> Math.exp((random(part, i) >>> 11) * 0x1p-50))
        .toArray();
  }

  // HLL_8 is its fastest form, and HLL_4 its smallest.
  Steps<?, ?> distinct(TgtHllType type) {
    return new Steps<byte[][], HllSketch>(
        this::addresses,
        keys -> {
          var sketch = new HllSketch(14, type);
          for (byte[] key : keys) sketch.update(key);
          return sketch;
        },
        parts -> {
          var union = new org.apache.datasketches.hll.Union(14);
          parts.forEach(union::update);
          return union.getResult(type);
        },
        HllSketch::toCompactByteArray);
  }

  Steps<?, ?> quantile() {
    return new Steps<double[], KllDoublesSketch>(
        this::numbers,
        values -> {
          var sketch = KllDoublesSketch.newHeapInstance(200);
          for (double value : values) sketch.update(value);
          return sketch;
        },
        parts -> {
          var union = KllDoublesSketch.newHeapInstance(200);
          parts.forEach(union::merge);
          return union;
        },
        KllDoublesSketch::toByteArray);
  }

  // A table of 256 promises 1/73 of the total, a little less than our 1/101.
  Steps<?, ?> topk() {
    return new Steps<String[], ItemsSketch<String>>(
        this::paths,
        keys -> {
          var sketch = new ItemsSketch<String>(256);
          for (String key : keys) sketch.update(key);
          return sketch;
        },
        parts -> {
          var union = new ItemsSketch<String>(256);
          parts.forEach(union::merge);
          return union;
        },
        sketch -> sketch.toByteArray(new ArrayOfStringsSerDe()));
  }

  Steps<?, ?> set() {
    return new Steps<byte[][], CompactSketch>(
        this::addresses,
        keys -> {
          var sketch = UpdateSketch.builder().setNominalEntries(4096).build();
          for (byte[] key : keys) sketch.update(key);
          return sketch.rebuild().compact();
        },
        parts -> {
          var union = SetOperation.builder().setNominalEntries(4096).buildUnion();
          for (CompactSketch part : parts) union.union(part);
          return union.getResult();
        },
        CompactSketch::toByteArray);
  }

  Steps<?, ?> bloom() {
    return new Steps<byte[][], BloomFilter>(
        this::addresses,
        keys -> {
          var filter = BloomFilterBuilder.createByAccuracy(count, 0.01, 9001);
          for (byte[] key : keys) filter.update(key);
          return filter;
        },
        parts -> {
          var union = BloomFilterBuilder.createByAccuracy(count, 0.01, 9001);
          parts.forEach(union::union);
          return union;
        },
        BloomFilter::toByteArray);
  }

  Steps<?, ?> tdigest() {
    return new Steps<double[], TDigestDouble>(
        this::numbers,
        values -> {
          var digest = new TDigestDouble((short) 200);
          for (double value : values) digest.update(value);
          return digest;
        },
        parts -> {
          var union = new TDigestDouble((short) 200);
          parts.forEach(union::merge);
          return union;
        },
        TDigestDouble::toByteArray);
  }

  Steps<?, ?> steps(TgtHllType type) {
    return switch (kind) {
      case "distinct" -> distinct(type);
      case "quantile" -> quantile();
      case "topk" -> topk();
      case "set" -> set();
      case "bloom" -> bloom();
      default -> tdigest();
    };
  }

  interface Run {
    byte[] run();
  }

  static <I, S> Run updating(Steps<I, S> steps) {
    I items = steps.items.apply(0);
    return () -> steps.write.apply(steps.fill.apply(items));
  }

  static <I, S> Run merging(Steps<I, S> steps) {
    List<S> parts = IntStream.range(0, PARTS).boxed().map(steps.items).map(steps.fill).toList();
    parts.forEach(steps.write::apply); // Which settles what a sketch has left pending.
    return () -> steps.write.apply(steps.unite.apply(parts));
  }

  @State(Scope.Thread)
  public static class Updating {
    Run work;

    @Setup
    public void prepare(Kinds kinds) {
      work = updating(kinds.steps(TgtHllType.HLL_8));
    }
  }

  @State(Scope.Thread)
  public static class Merging {
    Run work;

    @Setup
    public void prepare(Kinds kinds) {
      work = merging(kinds.steps(TgtHllType.HLL_8));
    }
  }

  @Benchmark
  public byte[] update(Updating state) {
    return state.work.run();
  }

  @Benchmark
  public byte[] merge(Merging state) {
    return state.work.run();
  }

  /** Prints the bytes of a sketch for each KIND and COUNT. */
  public static void main(String[] pairs) {
    Kinds kinds = new Kinds();
    for (int i = 0; i < pairs.length; i += 2) {
      kinds.kind = pairs[i];
      kinds.count = Integer.parseInt(pairs[i + 1]);
      System.out.println(updating(kinds.steps(TgtHllType.HLL_4)).run().length);
    }
  }
}

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import org.apache.datasketches.common.ArrayOfStringsSerDe;
import org.apache.datasketches.filters.bloomfilter.BloomFilter;
import org.apache.datasketches.filters.bloomfilter.BloomFilterBuilder;
import org.apache.datasketches.frequencies.ItemsSketch;
import org.apache.datasketches.hll.HllSketch;
import org.apache.datasketches.hll.TgtHllType;
import org.apache.datasketches.hll.Union;
import org.apache.datasketches.kll.KllDoublesSketch;
import org.apache.datasketches.kll.KllFloatsSketch;
import org.apache.datasketches.memory.Memory;
import org.apache.datasketches.tdigest.TDigestDouble;
import org.apache.datasketches.theta.CompactSketch;
import org.apache.datasketches.theta.SetOperation;
import org.apache.datasketches.theta.Sketches;
import org.apache.datasketches.theta.UpdateSketch;

/**
 * datasketches-java for the tests. Each line, between spaces, is a call of a method of datasketches_peers.py's
 * Python peer; images are in base64.
 */
public class Peer {
  static final ArrayOfStringsSerDe STRINGS = new ArrayOfStringsSerDe();

  static Memory image(String text) {
    return Memory.wrap(Base64.getDecoder().decode(text));
  }

  static byte[] build(String kind, int size, String form, List<String> items) {
    switch (kind) {
      case "distinct":
        var type = TgtHllType.valueOf(form.startsWith("HLL") ? form.substring(0, 5) : "HLL_4");
        var hll = new HllSketch(size, type);
        for (String item : items) {
          if (form.equals("int")) hll.update(Long.parseLong(item));
          else if (form.equals("number")) hll.update(Double.parseDouble(item));
          else if (form.equals("UTF-16")) hll.update(item.toCharArray());
          else hll.update(item);
        }
        return form.endsWith("updatable") ? hll.toUpdatableByteArray() : hll.toCompactByteArray();
      case "set":
        var set = UpdateSketch.builder().setNominalEntries(size).build();
        items.forEach(set::update);
        CompactSketch compact = set.compact(!form.equals("unordered"), null);
        return form.equals("compressed") ? compact.toByteArrayCompressed() : compact.toByteArray();
      case "quantile":
        if (form.equals("floats")) {
          var floats = KllFloatsSketch.newHeapInstance(size);
          items.forEach(item -> floats.update(Float.parseFloat(item)));
          return floats.toByteArray();
        }
        var doubles = KllDoublesSketch.newHeapInstance(size);
        items.forEach(item -> doubles.update(Double.parseDouble(item)));
        return doubles.toByteArray();
      case "tdigest":
        var digest = new TDigestDouble((short) size);
        items.forEach(item -> digest.update(Double.parseDouble(item)));
        return digest.toByteArray();
      case "topk":
        var top = new ItemsSketch<String>(size);
        items.forEach(top::update);
        return top.toByteArray(STRINGS);
      default:
        var filter = BloomFilterBuilder.createByAccuracy(size, 0.01, Long.parseLong(form));
        items.forEach(filter::update);
        return filter.toByteArray();
    }
  }

  static String ask(String kind, Memory first, Memory second, String about) {
    switch (kind) {
      case "distinct":
        var hll = new Union(21);
        hll.update(HllSketch.heapify(first));
        hll.update(HllSketch.heapify(second));
        return hll.getLowerBound(3) + " " + hll.getUpperBound(3);
      case "set":
        var union = SetOperation.builder().buildUnion();
        var set = union.union(Sketches.heapifySketch(first), Sketches.wrapSketch(second));
        return set.getLowerBound(3) + " " + set.getUpperBound(3);
      case "quantile":
        var kll = KllDoublesSketch.heapify(first);
        kll.merge(KllDoublesSketch.heapify(second));
        return kll.getN() + " " + (kll.isEmpty() ? 0 : kll.getQuantile(0.5));
      case "tdigest":
        var digest = TDigestDouble.heapify(first);
        digest.merge(TDigestDouble.heapify(second));
        return digest.getTotalWeight() + " " + (digest.isEmpty() ? 0 : digest.getQuantile(0.5));
      case "topk":
        var top = ItemsSketch.getInstance(first, STRINGS);
        top.merge(ItemsSketch.getInstance(second, STRINGS));
        return top.getLowerBound(about) + " " + top.getUpperBound(about);
      default:
        var filter = BloomFilter.heapify(first);
        filter.union(BloomFilter.heapify(second));
        return filter.getBitsUsed() + " " + (filter.query(about) ? 1 : 0);
    }
  }

  public static void main(String[] none) throws Exception {
    var lines = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = lines.readLine()) != null; ) {
      String[] words = line.split(" ");
      if (words[0].equals("ask")) {
        System.out.println(ask(words[1], image(words[2]), image(words[3]), words[4]));
        continue;
      }
      List<String> items = Arrays.asList(words).subList(4, words.length);
      byte[] image = build(words[1], Integer.parseInt(words[2]), words[3], items);
      System.out.println(Base64.getEncoder().encodeToString(image));
    }
  }
}

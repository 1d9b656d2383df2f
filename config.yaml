# The worked examples. docs/configuration.md explains every key.
# `optional` data sets are downloaded, and left out of a run that cannot reach them.
datasets:
  # US House roll calls, September 2019.
  - name: votes
    optional: true
    source:
      url: https://raw.githubusercontent.com/DS-100/textbook/8c08ee36f23400d6fa3e183f0361916fa615207f/content/ch/old_pages/pca/votes.csv
      sha256: cbd6533a910e265c0a41a3bc218283fbca584afe19cc2e6351c2d9a1c0e65fa1
    recode: {"Yes": 1, "No": 0, Not Voting: 0, Present: 0, Speaker: 0}
    pivot: {index: member, columns: roll call, values: vote, fill: 0}
    metadata:
      source:
        url: https://raw.githubusercontent.com/DS-100/textbook/8c08ee36f23400d6fa3e183f0361916fa615207f/content/ch/old_pages/pca/legislators.csv
        sha256: cbfeb7ba3e16089a027ed314d0b563dc326c8eb87d81f0b5a2c61881ccc0071d
      id: leg_id
    scale: false
    figures:
      colors: {Democrat: "#1f5fbf", Republican: "#d62728", Independent: "#e6ab02"}

  # The 60,000 training digits; the 10,000 test digits are scored with their model.
  - name: mnist
    optional: true
    source:
      url:
        - https://ossci-datasets.s3.amazonaws.com/mnist/train-images-idx3-ubyte.gz
        - https://storage.googleapis.com/cvdf-datasets/mnist/train-images-idx3-ubyte.gz
      sha256: 440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609
      idx_labels:
        url:
          - https://ossci-datasets.s3.amazonaws.com/mnist/train-labels-idx1-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/train-labels-idx1-ubyte.gz
        sha256: 3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c
    project:
      - url:
          - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-images-idx3-ubyte.gz
          - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-images-idx3-ubyte.gz
        sha256: 8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6
        idx_labels:
          url:
            - https://ossci-datasets.s3.amazonaws.com/mnist/t10k-labels-idx1-ubyte.gz
            - https://storage.googleapis.com/cvdf-datasets/mnist/t10k-labels-idx1-ubyte.gz
          sha256: f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6
    target: label
    image: [28, 28]

  # Body measurements of 252 men. One recorded height, 29.5 inches, is a slip.
  - name: bodyfat
    optional: true
    source: &fat_file
      url: https://raw.githubusercontent.com/DS-100/textbook/8c08ee36f23400d6fa3e183f0361916fa615207f/content/ch/old_pages/pca/fat.dat.txt
      sha256: 0e511a6f2e56f8edc331e59bdbe50e0c953fddb124a12f8789b8f7c23089b0d8
    read: &fat_columns
      column_names: [case, fat_brozek, fat_siri, density, age, weight, height, adiposity,
                     fat_free_weight, neck, chest, abdomen, hip, thigh, knee, ankle, biceps,
                     forearm, wrist]
    id: case
    where: height >= 40
    scale: false
    figures:
      pairs: [[height, weight], [fat_siri, density]]

  # The same heights in two units: two columns, one dimension.
  - name: heights
    optional: true
    source: *fat_file
    read: *fat_columns
    id: case
    where: height >= 40
    derive: {inches: height, feet: inches / 12}
    columns: [inches, feet]
    scale: false
    figures:
      pairs: [[inches, feet]]

  # Sixteen key votes of the 1984 House, with gaps.
  - name: house84
    source: data/house84.csv
    recode: {y: 1, n: 0}
    missing: iterative
    target: party
    scale: false
    figures:
      colors: {democrat: "#1f5fbf", republican: "#d62728"}

  # 5,000 digits in Kaggle's layout, so that Kaggle's train.csv can take its place.
  - name: mnist_sample
    source: data/mnist_sample.csv.gz
    target: label
    image: [28, 28]

  # Thirty measurements of cell nuclei, several of them nearly dependent.
  - name: breast_cancer
    source: data/breast_cancer.csv
    target: diagnosis

<tool id="betaalign_align" name="BetaAlign" version="@TOOL_VERSION@+galaxy@VERSION_SUFFIX@" profile="@PROFILE@" license="MIT">
    <description>align nucleotide or protein sequences</description>
    <macros>
        <import>galaxy/macros.xml</import>
    </macros>
    <expand macro="program" operation="operation_0492"/> <!-- Multiple sequence alignment -->
    <command detect_errors="exit_code"><![CDATA[
@DEFINE_LABEL@
#set $family = 'input/' + $label($sequences.element_identifier)
mkdir input &&
ln -s '$sequences' '$family' &&
#if $tree
    ln -s '$tree' tree &&
#end if
#if $model.source == 'history'
    #for $number, $file in enumerate($model.files, 1)
        ln -s '$file' 'model_${number}.safetensors' &&
    #end for
#end if
## A job never downloads.
HF_HUB_OFFLINE=1 betaalign align '$family' -o alignment
    --format '$format'
    #if $alphabet != 'auto'
        --alphabet '$alphabet'
    #end if
    #if $model.source == 'history'
        #for $number, $file in enumerate($model.files, 1)
            --model 'model_${number}.safetensors'
        #end for
    #elif $model.source == 'esm'
        --model protein-esm
    #end if
    #if $model.source != 'shipped' and $model.esm_dir
        --esm-dir '$model.esm_dir.fields.path'
        --device "\${BETAALIGN_DEVICE:-cpu}"
    #end if
    #if $unit.kind == 'codons'
        --codon --genetic-code '$unit.genetic_code'
    #end if
    #if $adjust_direction
        --adjust-direction --reversed-out reversed.txt
    #end if
    $rotate
    #if str($min_confidence)
        --min-confidence $min_confidence --column-map columns.tsv
    #end if
    #if $report
        --report report.html
    #end if
    #if $tree
        --tree tree
    #end if
    #if str($advanced.segment_size)
        --segment-size $advanced.segment_size
    #end if
    #if $confidence
        --confidence confidence.tsv
    #end if
    #if $scores
        --scores scores.tsv
    #end if
    #if $advanced.ensemble
        --ensemble ensemble.efa
    #end if
    #if str($advanced.samples)
        --samples $advanced.samples
    #end if
    --seed $advanced.seed
    --threads "\${GALAXY_SLOTS:-1}"
    ]]></command>
    <inputs>
        <param name="sequences" type="data" format="fasta,fasta.gz,fasta.bz2,genbank,genbank.gz,embl,clustal,stockholm,phylip,nex,nexus" label="Sequences" help="One family. Choose a collection to align each of its datasets."/>
        <param argument="--alphabet" type="select" label="Alphabet">
            <option value="auto" selected="true">Detect from the sequences</option>
            <option value="nucleotide">DNA or RNA</option>
            <option value="protein">Protein</option>
        </param>
        <conditional name="unit">
            <param name="kind" type="select" label="Align by" help="Codons are for coding DNA or RNA that starts in frame. They take a protein model.">
                <option value="letters" selected="true">Letters</option>
                <option value="codons">Codons</option>
            </param>
            <when value="letters"/>
            <when value="codons">
                <expand macro="genetic_code"/>
            </when>
        </conditional>
        <param argument="--adjust-direction" type="boolean" checked="false" label="Turn reversed sequences" help="DNA or RNA that runs against the majority is reverse-complemented, keeps its name, and is listed."/>
        <param argument="--rotate" type="boolean" truevalue="--rotate" falsevalue="" checked="false" label="Give circular genomes a common start" help="DNA or RNA that starts elsewhere on the circle is moved round to start where most of the others do."/>
        <conditional name="model">
            <param name="source" type="select" label="Model">
                <option value="shipped" selected="true">The shipped model of that alphabet</option>
                <option value="esm">protein-esm: for remote proteins; slower</option>
                <option value="history">A trained model from the history</option>
            </param>
            <when value="shipped"/>
            <when value="esm">
                <param argument="--esm-dir" type="select" label="ESM-2 weights" help="Jobs never download them. If none are listed, ask this server's administrator to install them.">
                    <options from_data_table="betaalign_esm"/>
                    <validator type="no_options" message="This server has no ESM-2 weights, and jobs never download. Ask its administrator to fill the betaalign_esm data table, or choose another model."/>
                </param>
            </when>
            <when value="history">
                <param name="files" argument="--model" type="data" format="safetensors" multiple="true" label="Trained model" help="Made by BetaAlign train. Several models pool their samples."/>
                <param argument="--esm-dir" type="select" optional="true" label="ESM-2 weights" help="Only for a model that was trained from protein-esm.">
                    <options from_data_table="betaalign_esm"/>
                </param>
            </when>
        </conditional>
        <param argument="--tree" type="data" format="newick,nhx,txt" optional="true" label="Guide tree" help="In Newick, with one leaf for each sequence. Leave it empty to let BetaAlign build one."/>
        <param argument="--format" type="select" label="Output format">
            <option value="fasta" selected="true">FASTA</option>
            <option value="clustal">Clustal</option>
            <option value="stockholm">Stockholm</option>
            <option value="phylip">PHYLIP (relaxed)</option>
            <option value="nexus">NEXUS</option>
            <option value="a2m">A2M</option>
        </param>
        <param argument="--confidence" type="boolean" checked="false" label="Write each column's confidence" help="A table with one number from 0 to 1 for each column."/>
        <param argument="--scores" type="boolean" checked="false" label="Write whether each sequence is related" help="A table with each sequence's score against the others, to find contaminants."/>
        <param argument="--min-confidence" type="float" optional="true" min="0" max="1" label="Drop columns with a confidence under" help="From 0 to 1. Adds a table of the kept columns' former numbers. Leave it empty to keep all."/>
        <param argument="--report" type="boolean" checked="false" label="Write a report" help="A web page on the alignment and its uncertainty. If Galaxy shows only its summary, download it to see the rest."/>
        <section name="advanced" title="Advanced options" expanded="false">
            <param argument="--samples" type="integer" optional="true" min="1" max="1000" label="Alignments to sample" help="For each model. More take longer. Leave it empty to let BetaAlign choose for each family."/>
            <param argument="--ensemble" type="boolean" checked="false" label="Write the sampled alignments" help="In EFA format: blocks of aligned FASTA, each under a line that names it."/>
            <param argument="--segment-size" type="integer" optional="true" min="40" max="2000" label="Segment size" help="Long sequences are cut at a confident column about every so many letters. Leave it empty to let BetaAlign choose."/>
            <expand macro="seed" help="The same sequences, options and seed give the same alignment."/>
        </section>
    </inputs>
    <outputs>
        <data name="alignment" format="fasta" from_work_dir="alignment" label="${tool.name} on ${on_string}: alignment">
            <change_format>
                <when input="format" value="clustal" format="clustal"/>
                <when input="format" value="stockholm" format="stockholm"/>
                <when input="format" value="phylip" format="phylip"/>
                <when input="format" value="nexus" format="nex"/>
                <when input="format" value="a2m" format="a2m"/>
            </change_format>
        </data>
        <data name="column_confidence" format="tabular" from_work_dir="confidence.tsv" label="${tool.name} on ${on_string}: confidence">
            <filter>confidence</filter>
        </data>
        <data name="sequence_scores" format="tabular" from_work_dir="scores.tsv" label="${tool.name} on ${on_string}: scores">
            <filter>scores</filter>
        </data>
        <data name="sampled_alignments" format="txt" from_work_dir="ensemble.efa" label="${tool.name} on ${on_string}: sampled alignments">
            <filter>advanced['ensemble']</filter>
        </data>
        <data name="column_map" format="tabular" from_work_dir="columns.tsv" label="${tool.name} on ${on_string}: kept columns">
            <filter>str(min_confidence) not in ('', 'None')</filter>
        </data>
        <data name="reversed_sequences" format="txt" from_work_dir="reversed.txt" label="${tool.name} on ${on_string}: turned sequences">
            <filter>adjust_direction</filter>
        </data>
        <data name="html_report" format="html" from_work_dir="report.html" label="${tool.name} on ${on_string}: report">
            <filter>report</filter>
        </data>
    </outputs>
    <tests>
        <!-- Each test file has one gap, which fits in only one place. -->
        <test expect_num_outputs="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_n_lines n="6"/>
                    <has_line line="&gt;whole it's &quot;quoted&quot; &amp; $HOME"/>
                    <has_line line="MSTNPKAQRDEVLWHCYFGIKAGDLERMSNTQ"/>
                    <has_line line="MSTNPRAQRDEILWHCYFGIKAGDLERMSNTQ"/>
                    <has_line line="MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="sequences" value="galaxy/dna.fasta.gz" ftype="fasta.gz"/>
            <param name="format" value="stockholm"/>
            <param name="confidence" value="true"/>
            <output name="alignment" ftype="stockholm">
                <assert_contents>
                    <has_line line="# STOCKHOLM 1.0"/>
                    <has_line_matching expression="shortened +ATGCATTCAGTCATACT----ATCTTACAGTCAATGC"/>
                </assert_contents>
            </output>
            <output name="column_confidence" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="column\tconfidence(\t.*)?"/>
                    <has_line_matching expression="\d+\t(0\.\d+|1\.0+)(\t.*)?" n="37"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="2">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <conditional name="model">
                <param name="source" value="history"/>
                <param name="files" value="galaxy/protein.safetensors" ftype="safetensors"/>
            </conditional>
            <param name="format" value="clustal"/>
            <section name="advanced">
                <param name="samples" value="3"/>
                <param name="ensemble" value="true"/>
                <param name="seed" value="7"/>
            </section>
            <output name="alignment" ftype="clustal">
                <assert_contents>
                    <has_line_matching expression="CLUSTAL .*"/>
                    <has_line_matching expression="shortened +MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
            <output name="sampled_alignments" ftype="txt">
                <assert_contents>
                    <has_line_matching expression="&lt;sample\.\d" n="3"/>
                    <has_line line="&gt;shortened" n="3"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--model 'model_1.safetensors'"/>
                <has_text text="--seed 7"/>
            </assert_command>
        </test>
        <test expect_num_outputs="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="tree" value="galaxy/protein.nwk" ftype="newick"/>
            <param name="format" value="phylip"/>
            <section name="advanced">
                <param name="segment_size" value="40"/>
            </section>
            <output name="alignment" ftype="phylip">
                <assert_contents>
                    <has_line line="3 32"/>
                </assert_contents>
            </output>
            <assert_command>
                <has_text text="--segment-size 40"/>
                <has_text text="--tree"/>
            </assert_command>
        </test>
        <!-- One circle starts halfway round. -->
        <test expect_num_outputs="2">
            <param name="sequences" value="galaxy/circles.fasta" ftype="fasta"/>
            <param name="rotate" value="true"/>
            <param name="format" value="nexus"/>
            <param name="scores" value="true"/>
            <output name="alignment" ftype="nex">
                <assert_contents>
                    <has_line line="dimensions ntax=3 nchar=120;"/>
                </assert_contents>
            </output>
            <output name="sequence_scores" ftype="tabular">
                <assert_contents>
                    <has_line_matching expression="name\t.*related.*"/>
                    <has_line_matching expression="\w+\t120\t.*yes.*" n="3"/>
                </assert_contents>
            </output>
        </test>
        <test expect_num_outputs="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="format" value="a2m"/>
            <output name="alignment" ftype="a2m">
                <assert_contents>
                    <has_line line="MSTNPKAQRDEVL---YFGIKAGDLERMSNTQ"/>
                </assert_contents>
            </output>
        </test>
        <!-- One gene is reversed, all have TGA inside, and a gap could be at any of four like codons. -->
        <test expect_num_outputs="4">
            <param name="sequences" value="galaxy/genes.fasta" ftype="fasta"/>
            <conditional name="unit">
                <param name="kind" value="codons"/>
                <param name="genetic_code" value="2"/>
            </conditional>
            <param name="adjust_direction" value="true"/>
            <conditional name="model">
                <param name="source" value="esm"/>
                <param name="esm_dir" value="esm2"/>
            </conditional>
            <param name="min_confidence" value="0.9"/>
            <param name="report" value="true"/>
            <output name="alignment" ftype="fasta">
                <assert_contents>
                    <has_line_matching expression="ATGGCT([ACGT]{3}){28,33}TAA" n="4"/>
                </assert_contents>
            </output>
            <output name="column_map" ftype="tabular">
                <assert_contents>
                    <has_line line="column&#9;original"/>
                    <has_line_matching expression="(9\d|10\d)\t111"/>
                </assert_contents>
            </output>
            <output name="reversed_sequences" ftype="txt">
                <assert_contents>
                    <has_n_lines n="1"/>
                    <has_line line="turned"/>
                </assert_contents>
            </output>
            <output name="html_report" ftype="html">
                <assert_contents>
                    <has_line line="Least certain regions:"/>
                    <has_line_matching expression=" +Model +protein-esm"/>
                    <has_text text="genes_fasta&lt;/h1&gt;"/>
                </assert_contents>
            </output>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="alphabet" value="nucleotide"/>
            <assert_stderr>
                <has_text_matching expression="betaalign: error: input/.*protein_fasta: .*whole.*nucleotide"/>
            </assert_stderr>
        </test>
        <test expect_failure="true" expect_exit_code="1">
            <param name="sequences" value="galaxy/protein.fasta" ftype="fasta"/>
            <param name="tree" value="galaxy/tree.nwk" ftype="newick"/>
            <assert_stderr>
                <has_text text="leaves without a sequence: 'ant', 'bee', 'moth'"/>
            </assert_stderr>
        </test>
    </tests>
    <help format="markdown"><![CDATA[
## What it does

BetaAlign aligns DNA, RNA or protein sequences with a neural network that learned from simulated evolution. It samples
many alignments of the family, and returns the one whose columns the samples agree on most.

## Input

One family, as FASTA (also compressed), GenBank, EMBL, Clustal, Stockholm, PHYLIP or NEXUS. Gaps in the input are
removed first. A family that is too large is refused, with the limit named. To align many families, choose a collection.

Full-length sequences are aligned along a guide tree, and fragments are then placed on them. You can give that tree;
its leaves must have the names of the sequences.

Aligned by codons, each sequence is read from its first letter, and a final stop is kept. A length that three does not
divide, or an inner stop, fails the job with the name of that sequence.

## Models

The shipped models need no set-up. To fit a model to your own clade, use **BetaAlign train**.

**protein-esm** reads proteins, or codons, with the language model ESM-2. It is more accurate on remote families, and
slower. Jobs never download, so it works only if the server's administrator has installed the weights.

## Output

- **Alignment.** In FASTA, every name and letter comes back as given. Where another format cannot hold a name, the
  job's standard error says what changed.
- **Confidence**, if asked for. For each column, counted from 1, an estimate of the chance that it is exactly right.
- **Scores**, if asked for. For each sequence, its log odds of homology to the others, and whether that makes it related.
- **Kept columns**, if doubtful ones are dropped. The alignment and its confidences then hold only the kept ones, and
  this table gives each one's former number. Codons stay or go whole.
- **Turned sequences**, if asked for. The header of each that was reverse-complemented, one a line.
- **Report**, if asked for. The alignment in colour, its least certain regions, and suspect sequences. Unless the
  administrator has allowed this tool's pages, Galaxy shows a summary without the viewer: download the page and open it.
- **Sampled alignments**, if asked for, in the EFA format of MUSCLE5.
    ]]></help>
    <expand macro="citations"/>
</tool>
